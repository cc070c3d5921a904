BEGIN TRANSACTION;
CREATE TABLE accounts (
	id TEXT NOT NULL, 
	used TEXT NOT NULL, 
	open_holds BIGINT NOT NULL, 
	CONSTRAINT accounts_pk PRIMARY KEY (id)
);
INSERT INTO "accounts" VALUES('ada','[12500, 126701535232, 204, 0, 1, 1]',4);
INSERT INTO "accounts" VALUES('peer:oslo','[2000, 8589934592, 6, 0, 0, 0]',1);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE allocations (
	id TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	message TEXT NOT NULL, 
	workload TEXT, 
	endpoints TEXT NOT NULL, 
	sealed_credentials TEXT, 
	sealed_kubeconfig TEXT, 
	token_expires_at DATETIME, 
	ends_at DATETIME, 
	due_at DATETIME, 
	busy_until DATETIME, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	ended_at DATETIME, 
	contract TEXT NOT NULL, 
	phase TEXT NOT NULL, 
	reason TEXT, 
	server TEXT, 
	namespace TEXT, 
	accepted BOOLEAN NOT NULL, 
	trying_since DATETIME, 
	CONSTRAINT allocations_pk PRIMARY KEY (id), 
	CONSTRAINT allocations_contract_fk FOREIGN KEY(contract) REFERENCES contracts (id)
);
INSERT INTO "allocations" VALUES('alloc-da30bcc7f35de2fc59fceb7','ada','The seller seller refused: seller has no cluster to hand over: its operator has never run. Retry once `broker operator` runs there.',NULL,'[]',NULL,NULL,NULL,NULL,NULL,NULL,'2016-01-12 16:34:19.328000','2016-01-12 16:34:19.583000','2016-01-12 16:34:19.583000','con-1a2ae0da415e6ec0985659d','Failed','not-supported',NULL,NULL,0,'2016-01-12 16:34:19.328000');
INSERT INTO "allocations" VALUES('alloc-6ce8e93da6298932d5a2b1c','ada','Waiting for the seller''s operator',NULL,'[]',NULL,NULL,NULL,NULL,'2016-01-12 16:34:20.887000',NULL,'2016-01-12 16:34:19.670000','2016-01-12 16:34:19.852000',NULL,'con-1a2ae0da58cd69595f43ca5','Provisioning',NULL,NULL,NULL,1,'2016-01-12 16:34:19.670000');
CREATE TABLE blueprints (
	id TEXT NOT NULL, 
	flavor TEXT NOT NULL, 
	sealed_templates TEXT NOT NULL, 
	CONSTRAINT blueprints_pk PRIMARY KEY (id)
);
INSERT INTO "blueprints" VALUES('8865766ae2dd934de04153977de8c866','cache','gAAAAABrLpsJ0LNMd7E2B_aN4NF-MUYly_NF9PCVeLJwHmFJAM0DRZF94ZJzGQfjSY0cz9uKsphNR9cSUi5rv8Xd13BbFjHm1b63sqr-MhwUdxt9LZ27VsADIPBaa2_-oxYBBg-elKP5Gv9p7y5aKUZsPEEhRQCXjWoQJVSmZPWIKEEPnYAjI6nYlDdK2B80Epjd1mKEsENhqltmB-Ue3wsV5e8rzZiWsPVFIof2bMDqwSszhaAFtKN7zZ2KBq69xVeC6HcSeQHdbR0nAhcyCY5B9_1XLdyI14pXEppeCDTv2I7VN6ywBqgsYazg3hw1cb5j30MppnlMv4qNJUaqsKkGXhnaci4zBqmXG9gDm81wSWyG5yoknS0hHgyltDUgj7LWECRxqSMRHvjFKDnA95i2o87EVij3oFMQzMEo5OZunaZwc1PD_jAmuKCjNQIfr8IvNBOWZGmMbn60DN9wFTIAdT5CcKbJygQtnwUDlZUPEWGAXZ7zoQVtlGgcocT11cwxhn6SFpcvK5g3j2NyB6gvdtg-Jpqyts-piRMsIhqdmsEHwGx-oIOY1Wq61Anj46DWCtci-0QF3ImMTtUeeF-Kjd6QUXYPXroex2DJZNU0ql6yqjQPPeOG3qeXBoYii7DxwDfzIj581riIMkcH0oPGlzDWrNHKYy9w8nBnKkeqy-0hNtdgXiMq58F1R-QEvMVHXgY9aYyZu5oeV9hofqJjGWZWmsrKCJNcaxgWQ_FVhqsRCDV0RxxwFfOV5Icwy_AlT2jQZRIjyi53AQKdWLaIhpozGSN2D0BNYJ-BBo7mXL80pAfp28M8MmRo_ZIYIvCHQc8T7zzBa_p8OnrBafWFM7MPEPu7s8u7_rOGUSHLTZACcNU9RvupABL5fvOqBDuw7icpW6u_5MIR_Q7JBEs6xBrHAIMOPCwXOes7Jpp_MuhKS2TUNdX4JY7G1UDrdxDMUFFUCEBqFqlwFHstN0HffUPTcjRuOGwtTlcfxWNAQGDPoC4TsBt0d5-qvg-xDvBsAYgSZ1bvjne64O5o0rGvnH0c0nWQL-0rMH_x5xWNC-X8FdtV9p_HAdpGu37QkwQ47rdRao4dtbICyf3sDns6a-y40_pCYyiD3yi8bIAXPVE-QhyTUUQEkpwKwq7rQAYpZ_9CsiMegLO9qEfD5SehHk-U4fa6DRMJGdl1c6WQaSc-PqkYmPc3Fh4MSqe2S22bhPsqqtRP');
CREATE TABLE candidate_solvers (
	id TEXT NOT NULL, 
	candidate TEXT NOT NULL, 
	solver_id TEXT NOT NULL, 
	via TEXT NOT NULL, 
	claimed_at DATETIME, 
	CONSTRAINT candidate_solvers_pk PRIMARY KEY (id)
);
INSERT INTO "candidate_solvers" VALUES('dis-1a2ae0da6575faee8a8484b/seller.far','seller.far','sol-1a2ae0da6575faee8a8484b','dis-1a2ae0da6575faee8a8484b',NULL);
INSERT INTO "candidate_solvers" VALUES('dis-1a2ae0da6575faee8a8484b/local.pool','local.pool','sol-1a2ae0da6575faee8a8484b','dis-1a2ae0da6575faee8a8484b',NULL);
INSERT INTO "candidate_solvers" VALUES('hold-1a2ae0da77619fa96508e7f','seller.far','sol-1a2ae0da6575faee8a8484b','hold-1a2ae0da77619fa96508e7f','2016-01-12 16:34:20.150000');
CREATE TABLE candidates (
	id TEXT NOT NULL, 
	peer TEXT NOT NULL, 
	name TEXT NOT NULL, 
	offer TEXT NOT NULL, 
	updated_at DATETIME NOT NULL, 
	type TEXT NOT NULL, 
	architecture TEXT, 
	gpu_model TEXT, 
	country TEXT, 
	category TEXT, 
	terms TEXT NOT NULL, 
	latency DOUBLE, 
	carbon DOUBLE NOT NULL, 
	currency TEXT, 
	whole_cost DOUBLE NOT NULL, 
	least_cost DOUBLE NOT NULL, 
	cpu_cost DOUBLE NOT NULL, 
	memory_cost DOUBLE NOT NULL, 
	pods_cost DOUBLE NOT NULL, 
	storage_cost DOUBLE NOT NULL, 
	gpu_cost DOUBLE NOT NULL, 
	listed BOOLEAN NOT NULL, 
	grain_cpu BIGINT NOT NULL, 
	grain_memory BIGINT NOT NULL, 
	grain_pods BIGINT NOT NULL, 
	grain_storage BIGINT NOT NULL, 
	grain_gpu BIGINT NOT NULL, 
	grain_instances BIGINT NOT NULL, 
	step_cpu BIGINT NOT NULL, 
	step_memory BIGINT NOT NULL, 
	step_pods BIGINT NOT NULL, 
	step_storage BIGINT NOT NULL, 
	step_gpu BIGINT NOT NULL, 
	step_instances BIGINT NOT NULL, 
	CONSTRAINT candidates_pk PRIMARY KEY (id), 
	CONSTRAINT candidates_id_fk FOREIGN KEY(id) REFERENCES pools (id)
);
INSERT INTO "candidates" VALUES('seller.far','seller','far','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}','2016-01-12 16:34:17.876000','K8Slice','amd64',NULL,NULL,NULL,'',NULL,1.0e+200,'USD',8.82191780821917848065e-01,8.01992528019925335347e-03,5.51369863013698630104e-05,2.56751600193650766782e-11,8.01992528019925335347e-03,8.82191780821917848065e-01,8.82191780821917848065e-01,1,1,1,1,1,1,1,1,1,1,1,1,1);
CREATE TABLE contracts (
	id TEXT NOT NULL, 
	side TEXT NOT NULL, 
	phase TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	buyer TEXT NOT NULL, 
	seller TEXT NOT NULL, 
	candidate TEXT NOT NULL, 
	flavor TEXT NOT NULL, 
	offer TEXT NOT NULL, 
	hold TEXT NOT NULL, 
	"transaction" TEXT NOT NULL, 
	seller_contract TEXT, 
	resources TEXT NOT NULL, 
	price TEXT, 
	cost_per_hour TEXT, 
	sealed_configuration TEXT, 
	duration_seconds BIGINT NOT NULL, 
	expires_at DATETIME, 
	warn_at DATETIME, 
	due_at DATETIME, 
	handed_over BOOLEAN NOT NULL, 
	flag TEXT, 
	end_reason TEXT, 
	created_at DATETIME NOT NULL, 
	changed_at DATETIME, 
	ended_at DATETIME, 
	CONSTRAINT contracts_pk PRIMARY KEY (id), 
	CONSTRAINT contracts_hold_fk FOREIGN KEY(hold) REFERENCES holds (id)
);
INSERT INTO "contracts" VALUES('con-1a2ae0d9eeb4637c6260d8d','local','Active','ada','home','home','local.pool','pool','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110,"gpu":2},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{"zone":"a"},"forSale":true}','hold-1a2ae0d9eebf6ca74734a67','hold-1a2ae0d9eebf6ca74734a67',NULL,'[2000, 8589934592, 6, 0, 0, 0]','{"amount":"0.20","currency":"EUR","period":"hour"}','0.20',NULL,0,NULL,NULL,NULL,0,NULL,NULL,'2016-01-12 16:34:17.962000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2ae0d9f045f1f2a381ba6','local','Ended','ada','home','home','local.pool','pool','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110,"gpu":2},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{"zone":"a"},"forSale":true}','hold-1a2ae0d9f04f0b77e2bfe34','hold-1a2ae0d9f04f0b77e2bfe34',NULL,'[1000, 4294967296, 3, 0, 0, 0]','{"amount":"0.10","currency":"EUR","period":"hour"}','0.10',NULL,2592000,'2016-02-11 16:34:17.987000',NULL,NULL,0,NULL,'released','2016-01-12 16:34:17.987000','2016-01-12 16:34:18.011000','2016-01-12 16:34:18.011000');
INSERT INTO "contracts" VALUES('con-1a2ae0da39ce2af2bff8b67','bought','Active','ada','home','seller','seller.far','far','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}','hold-1a2ae0da390763a82d3e1cd','tx-e70c8137a723355932c0a7a86b26d22d','con-1a2ae0da39ce2af2bff8b67','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}','0.055137',NULL,3600,'2016-01-12 17:34:19.186000','2016-01-12 17:19:19.189250',NULL,0,NULL,NULL,'2016-01-12 16:34:19.199000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2ae0da3f1bf94cb01c06d','local','Active','ada','home','home','local.shrunk','shrunk','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"4","memory":"32Gi","pods":110},"minimum":{},"step":{},"labels":{},"forSale":true}','hold-1a2ae0da3f1e7f7606f0187','hold-1a2ae0da3f1e7f7606f0187',NULL,'[4000, 34359738368, 110, 0, 0, 0]',NULL,NULL,NULL,0,NULL,NULL,NULL,0,NULL,NULL,'2016-01-12 16:34:19.248000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2ae0da415e6ec0985659d','bought','Active','ada','home','seller','seller.far','far','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}','hold-1a2ae0da40b39ef97fde352','tx-292fca0fde041101033c20c596e14289','con-1a2ae0da415e6ec0985659d','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}','0.055137',NULL,0,NULL,NULL,NULL,0,NULL,NULL,'2016-01-12 16:34:19.313000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2ae0da58cd69595f43ca5','local','Active','ada','home','home','local.cache','cache','{"type":"Service","capacity":{"instances":3},"minimum":{},"step":{},"labels":{},"service":{"name":"cache","description":"","category":"","tags":[],"configurationSchema":{"type":"object","properties":{"password":{"type":"string"},"user":{"type":"string"}},"required":["password","user"],"additionalProperties":false}},"forSale":true}','hold-1a2ae0da58cf99d9089fd35','hold-1a2ae0da58cf99d9089fd35',NULL,'[0, 0, 0, 0, 0, 1]',NULL,NULL,'gAAAAABrLpsLFMC5dupNkD8mZZnNAmjKYVvZSCjVvbzCMSgdPjSkGkFD7ZdzTgAwM__5NMuLrxP0Zr_eFw-htayUDsJi72iUOT13HnpZc5MiehBNi1GvnKRkKpDDNiVqCU_COg0ZiC7Ym0EpHOF4cU39R2su7m3-9u-QEDqvCooAyzKbTrsbsnY=',0,NULL,NULL,NULL,1,NULL,NULL,'2016-01-12 16:34:19.656000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2ae0da78596ff6b4b2933','bought','Active','ada','home','seller','seller.far','far','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}','hold-1a2ae0da77619fa96508e7f','tx-ae1aba3db0b89b4e5897da5fb10ed677','con-1a2ae0da78596ff6b4b2933','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}','0.055137',NULL,2592000,'2016-02-11 16:34:20.180000','2016-02-11 15:34:20.180000',NULL,0,NULL,NULL,'2016-01-12 16:34:20.188000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2ae0da92075a96c545214','sold','Active','peer:oslo','oslo','home','local.pool','pool','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110,"gpu":2},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{"zone":"a"},"forSale":true}','tx-0898a11150334cf8988254a788245596','tx-0898a11150334cf8988254a788245596',NULL,'[1000, 4294967296, 3, 0, 0, 0]','{"amount":"0.10","currency":"EUR","period":"hour"}','0.10',NULL,31536000,'2017-01-11 16:34:20.587000','2017-01-11 15:34:20.587000','2017-01-11 16:34:20.587000',0,NULL,NULL,'2016-01-12 16:34:20.587000',NULL,NULL);
CREATE TABLE discoveries (
	id TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	origin TEXT, 
	request TEXT NOT NULL, 
	candidates TEXT NOT NULL, 
	has_more BOOLEAN NOT NULL, 
	peers TEXT NOT NULL, 
	misses TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	due_at DATETIME, 
	CONSTRAINT discoveries_pk PRIMARY KEY (id)
);
INSERT INTO "discoveries" VALUES('dis-1a2ae0d9ec6d52f0a6e3fdb','admin',NULL,'{"selector":{"type":"K8Slice","cpu":"1","sort":"cost"},"timeoutSeconds":5.0,"subscribe":true,"maxCandidates":100}','["seller.far","local.pool"]',0,'[{"name":"seller","outcome":"ok","detail":"1 flavor"}]','[{"candidate":"local.shrunk","lacks":[{"constraint":"forSale","asked":"true","found":"false"}]}]','2016-01-12 16:34:17.922000','2016-01-12 16:34:20.678000','2016-01-12 16:34:20.878000');
INSERT INTO "discoveries" VALUES('dis-1a2ae0da6575faee8a8484b','ada',NULL,'{"selector":{"type":"K8Slice","cpu":"1","sort":"cost"},"timeoutSeconds":5.0,"subscribe":false,"maxCandidates":20,"solverID":"sol-1a2ae0da6575faee8a8484b"}','["seller.far","local.pool"]',0,'[{"name":"seller","outcome":"ok","detail":"1 flavor"}]','[{"candidate":"local.shrunk","lacks":[{"constraint":"forSale","asked":"true","found":"false"}]}]','2016-01-12 16:34:19.905000','2016-01-12 16:34:20.129000',NULL);
INSERT INTO "discoveries" VALUES('dis-1a2ae0da7ec970f0b6bfa6f','ada',NULL,'{"selector":{"type":"K8Slice","cpu":"1000","sort":"cost"},"timeoutSeconds":5.0,"subscribe":false,"maxCandidates":20,"solverID":"sol-1a2ae0da7ec970f0b6bfa6f"}','[]',0,'[{"name":"seller","outcome":"ok","detail":"1 flavor"}]','[{"candidate":"local.pool","lacks":[{"constraint":"cpu","asked":"1000","free":"28500m"}]},{"candidate":"seller.far","lacks":[{"constraint":"cpu","asked":"1000","free":"12"}]},{"candidate":"local.shrunk","lacks":[{"constraint":"forSale","asked":"true","found":"false"}]}]','2016-01-12 16:34:20.319000','2016-01-12 16:34:20.467000',NULL);
CREATE TABLE events (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	at DATETIME NOT NULL, 
	actor TEXT NOT NULL, 
	type TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	detail TEXT NOT NULL, 
	owner TEXT, 
	candidate TEXT
);
INSERT INTO "events" VALUES(1,'2016-01-12 16:34:17.682000','admin','peer.added','seller','Called at http://127.0.0.1:44831',NULL,NULL);
INSERT INTO "events" VALUES(2,'2016-01-12 16:34:17.701000','admin','rate.changed','USD','1 USD is 0.92 EUR',NULL,NULL);
INSERT INTO "events" VALUES(3,'2016-01-12 16:34:17.725000','admin','namespace.limited','team','Limits set to {''cpu'': ''32'', ''gpu'': 2}','namespace:team',NULL);
INSERT INTO "events" VALUES(4,'2016-01-12 16:34:17.744000','admin','flavor.created','pool','Offers cpu 32, memory 128Gi, pods 110, gpu 2',NULL,'local.pool');
INSERT INTO "events" VALUES(5,'2016-01-12 16:34:17.767000','admin','flavor.created','shrunk','Offers cpu 4, memory 32Gi, pods 110',NULL,'local.shrunk');
INSERT INTO "events" VALUES(6,'2016-01-12 16:34:17.776000','system','blueprint.created','cache','Deploys 4 objects',NULL,NULL);
INSERT INTO "events" VALUES(7,'2016-01-12 16:34:17.785000','system','flavor.created','cache','Offers instances 3',NULL,'local.cache');
INSERT INTO "events" VALUES(8,'2016-01-12 16:34:17.813000','admin','token.created','eye','Created with the role viewer',NULL,NULL);
INSERT INTO "events" VALUES(9,'2016-01-12 16:34:17.824000','admin','session.opened','admin','Signed in to the console','admin',NULL);
INSERT INTO "events" VALUES(10,'2016-01-12 16:34:17.876000','system','peer.refreshed','seller','Its flavors: 1 new',NULL,NULL);
INSERT INTO "events" VALUES(11,'2016-01-12 16:34:17.876000','system','peer.answered','seller','ok: 1 flavor',NULL,NULL);
INSERT INTO "events" VALUES(12,'2016-01-12 16:34:17.922000','admin','discovery.created','dis-1a2ae0d9ec6d52f0a6e3fdb','3 candidates match.','admin',NULL);
INSERT INTO "events" VALUES(13,'2016-01-12 16:34:17.944000','admin','token.created','ada','Created with the role user',NULL,NULL);
INSERT INTO "events" VALUES(14,'2016-01-12 16:34:17.962000','ada','contract.signed','con-1a2ae0d9eeb4637c6260d8d','cpu 2, memory 8Gi, pods 6 of local.pool at 0.20 EUR per hour, with no end','ada','local.pool');
INSERT INTO "events" VALUES(15,'2016-01-12 16:34:17.962000','ada','reservation.purchased','res-1a2ae0d9eeb73f5614c69bd','cpu 2, memory 8Gi, pods 6 of local.pool, as con-1a2ae0d9eeb4637c6260d8d','ada','local.pool');
INSERT INTO "events" VALUES(16,'2016-01-12 16:34:17.978000','ada','reservation.held','res-1a2ae0d9efb661dea1ba0a2','cpu 500m, memory 64Gi, pods 55, gpu 1 of local.pool, held until 2026-12-25T16:39:17Z','ada','local.pool');
INSERT INTO "events" VALUES(17,'2016-01-12 16:34:17.987000','ada','contract.signed','con-1a2ae0d9f045f1f2a381ba6','cpu 1, memory 4Gi, pods 3 of local.pool at 0.10 EUR per hour, until 2027-01-24T16:34:17Z','ada','local.pool');
INSERT INTO "events" VALUES(18,'2016-01-12 16:34:17.987000','ada','reservation.purchased','res-1a2ae0d9f04e9ad1a573fe2','cpu 1, memory 4Gi, pods 3 of local.pool, as con-1a2ae0d9f045f1f2a381ba6','ada','local.pool');
INSERT INTO "events" VALUES(19,'2016-01-12 16:34:18.011000','ada','contract.ended','con-1a2ae0d9f045f1f2a381ba6','Released: cpu 1, memory 4Gi, pods 3 returned','ada','local.pool');
INSERT INTO "events" VALUES(20,'2016-01-12 16:34:18.011000','ada','reservation.released','res-1a2ae0d9f04e9ad1a573fe2','Released by ada','ada','local.pool');
INSERT INTO "events" VALUES(21,'2016-01-12 16:34:18.021000','ada','reservation.held','res-1a2ae0d9f264e0aba1c43a7','cpu 1, memory 4Gi, pods 3 of local.pool, held until 2026-12-25T16:34:19Z','ada','local.pool');
INSERT INTO "events" VALUES(22,'2016-01-12 16:34:19.091000','system','hold.expired','hold-1a2ae0d9f26e11eb2ba32e8','Not purchased in time: cpu 1, memory 4Gi, pods 3 returned','ada','local.pool');
INSERT INTO "events" VALUES(23,'2016-01-12 16:34:19.091000','system','reservation.expired','res-1a2ae0d9f264e0aba1c43a7','The hold was not purchased in time','ada','local.pool');
INSERT INTO "events" VALUES(24,'2016-01-12 16:34:19.151000','ada','reservation.pending','res-1a2ae0da38f3bf2e086a5b4','Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far','ada','seller.far');
INSERT INTO "events" VALUES(25,'2016-01-12 16:34:19.174000','system','reservation.pending','res-1a2ae0da38f3bf2e086a5b4','Asking seller to purchase cpu 1, memory 2Gi, pods 6 of seller.far','ada','seller.far');
INSERT INTO "events" VALUES(26,'2016-01-12 16:34:19.199000','system','contract.signed','con-1a2ae0da39ce2af2bff8b67','cpu 1, memory 2Gi, pods 6 of seller.far at 43.75 USD per month, until 2026-12-25T17:34:19Z','ada','seller.far');
INSERT INTO "events" VALUES(27,'2016-01-12 16:34:19.199000','system','reservation.purchased','res-1a2ae0da38f3bf2e086a5b4','cpu 1, memory 2Gi, pods 6 of seller.far, as con-1a2ae0da39ce2af2bff8b67','ada','seller.far');
INSERT INTO "events" VALUES(28,'2016-01-12 16:34:19.208000','ada','reservation.held','res-1a2ae0da3c90921834eb0b5','cpu 1, memory 4Gi, pods 3 of local.pool, held until 2026-12-25T16:39:19Z','ada','local.pool');
INSERT INTO "events" VALUES(29,'2016-01-12 16:34:19.208000','ada','reservation.pending','res-1a2ae0da3c9a3554107087b','Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far','ada','seller.far');
INSERT INTO "events" VALUES(30,'2016-01-12 16:34:19.208000','ada','reservation.pending','res-1a2ae0da3c953f603d349a5','Claiming local.pool, seller.far','ada',NULL);
INSERT INTO "events" VALUES(31,'2016-01-12 16:34:19.231000','system','reservation.held','res-1a2ae0da3c9a3554107087b','cpu 1, memory 2Gi, pods 6 of seller.far, held until 2026-12-25T16:39:19Z','ada','seller.far');
INSERT INTO "events" VALUES(32,'2016-01-12 16:34:19.240000','system','reservation.held','res-1a2ae0da3c953f603d349a5','Its 2 items are Held','ada',NULL);
INSERT INTO "events" VALUES(33,'2016-01-12 16:34:19.248000','ada','contract.signed','con-1a2ae0da3f1bf94cb01c06d','cpu 4, memory 32Gi, pods 110 of local.shrunk at an unknown price, with no end','ada','local.shrunk');
INSERT INTO "events" VALUES(34,'2016-01-12 16:34:19.248000','ada','reservation.purchased','res-1a2ae0da3f1ec4b977d3eff','cpu 4, memory 32Gi, pods 110 of local.shrunk, as con-1a2ae0da3f1bf94cb01c06d','ada','local.shrunk');
INSERT INTO "events" VALUES(35,'2016-01-12 16:34:19.265000','admin','flavor.updated','shrunk','Offers cpu 2, memory 32Gi, pods 110. That is short of what is in use by cpu 2: selling stops and its contracts are flagged',NULL,'local.shrunk');
INSERT INTO "events" VALUES(36,'2016-01-12 16:34:19.275000','ada','reservation.pending','res-1a2ae0da40b7d2a238d8ecf','Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far','ada','seller.far');
INSERT INTO "events" VALUES(37,'2016-01-12 16:34:19.294000','system','reservation.pending','res-1a2ae0da40b7d2a238d8ecf','Asking seller to purchase cpu 1, memory 2Gi, pods 6 of seller.far','ada','seller.far');
INSERT INTO "events" VALUES(38,'2016-01-12 16:34:19.313000','system','contract.signed','con-1a2ae0da415e6ec0985659d','cpu 1, memory 2Gi, pods 6 of seller.far at 43.75 USD per month, with no end','ada','seller.far');
INSERT INTO "events" VALUES(39,'2016-01-12 16:34:19.313000','system','reservation.purchased','res-1a2ae0da40b7d2a238d8ecf','cpu 1, memory 2Gi, pods 6 of seller.far, as con-1a2ae0da415e6ec0985659d','ada','seller.far');
INSERT INTO "events" VALUES(40,'2016-01-12 16:34:19.328000','ada','allocation.requested','alloc-da30bcc7f35de2fc59fceb7','cpu 1, memory 2Gi, pods 6 of con-1a2ae0da415e6ec0985659d','ada',NULL);
INSERT INTO "events" VALUES(41,'2016-01-12 16:34:19.375000','system','discovery.changed','dis-1a2ae0d9ec6d52f0a6e3fdb','2 candidates match.','admin',NULL);
INSERT INTO "events" VALUES(42,'2016-01-12 16:34:19.583000','system','allocation.failed','alloc-da30bcc7f35de2fc59fceb7','The seller seller refused: seller has no cluster to hand over: its operator has never run. Retry once `broker operator` runs there.','ada',NULL);
INSERT INTO "events" VALUES(43,'2016-01-12 16:34:19.656000','ada','contract.signed','con-1a2ae0da58cd69595f43ca5','instances 1 of local.cache at an unknown price, with no end','ada','local.cache');
INSERT INTO "events" VALUES(44,'2016-01-12 16:34:19.656000','ada','reservation.purchased','res-1a2ae0da589557fb05d5fc0','instances 1 of local.cache, as con-1a2ae0da58cd69595f43ca5','ada','local.cache');
INSERT INTO "events" VALUES(45,'2016-01-12 16:34:19.670000','ada','allocation.requested','alloc-6ce8e93da6298932d5a2b1c','instances 1 of con-1a2ae0da58cd69595f43ca5','ada',NULL);
INSERT INTO "events" VALUES(46,'2016-01-12 16:34:19.839000','ada','handover.requested','con-1a2ae0da58cd69595f43ca5','instances 1, as broker-con-1a2ae0da58cd69595f43ca5','ada',NULL);
INSERT INTO "events" VALUES(47,'2016-01-12 16:34:19.852000','system','allocation.provisioning','alloc-6ce8e93da6298932d5a2b1c','Waiting for the seller''s operator','ada',NULL);
INSERT INTO "events" VALUES(48,'2016-01-12 16:34:19.862000','ada','solver.discovering','sol-1a2ae0da6575faee8a8484b','Waiting for the peers to say what they offer.','ada',NULL);
INSERT INTO "events" VALUES(49,'2016-01-12 16:34:19.905000','ada','discovery.created','dis-1a2ae0da6575faee8a8484b','2 candidates match.','ada',NULL);
INSERT INTO "events" VALUES(50,'2016-01-12 16:34:19.912000','system','solver.reserving','sol-1a2ae0da6575faee8a8484b','2 candidates match. It has its place in the line.','ada',NULL);
INSERT INTO "events" VALUES(51,'2016-01-12 16:34:20.150000','ada','reservation.pending','res-1a2ae0da6575feb9c4c4a70','Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far','ada','seller.far');
INSERT INTO "events" VALUES(52,'2016-01-12 16:34:20.171000','system','reservation.pending','res-1a2ae0da6575feb9c4c4a70','Asking seller to purchase cpu 1, memory 2Gi, pods 6 of seller.far','ada','seller.far');
INSERT INTO "events" VALUES(53,'2016-01-12 16:34:20.188000','system','contract.signed','con-1a2ae0da78596ff6b4b2933','cpu 1, memory 2Gi, pods 6 of seller.far at 43.75 USD per month, until 2027-01-24T16:34:20Z','ada','seller.far');
INSERT INTO "events" VALUES(54,'2016-01-12 16:34:20.188000','system','reservation.purchased','res-1a2ae0da6575feb9c4c4a70','cpu 1, memory 2Gi, pods 6 of seller.far, as con-1a2ae0da78596ff6b4b2933','ada','seller.far');
INSERT INTO "events" VALUES(55,'2016-01-12 16:34:20.196000','system','solver.solved','sol-1a2ae0da6575faee8a8484b','Bought cpu 1, memory 2Gi, pods 6 as con-1a2ae0da78596ff6b4b2933. Turn establishPeering on to have it handed over.','ada',NULL);
INSERT INTO "events" VALUES(56,'2016-01-12 16:34:20.268000','ada','solver.discovering','sol-1a2ae0da7ec970f0b6bfa6f','Waiting for the peers to say what they offer.','ada',NULL);
INSERT INTO "events" VALUES(57,'2016-01-12 16:34:20.319000','ada','discovery.created','dis-1a2ae0da7ec970f0b6bfa6f','No candidate matches. The nearest is local.pool (cpu: asked 1000, free 28500m).','ada',NULL);
INSERT INTO "events" VALUES(58,'2016-01-12 16:34:20.325000','system','solver.reserving','sol-1a2ae0da7ec970f0b6bfa6f','No candidate matches. The nearest is local.pool (cpu: asked 1000, free 28500m). It has its place in the line.','ada',NULL);
INSERT INTO "events" VALUES(59,'2016-01-12 16:34:20.471000','system','solver.waiting','sol-1a2ae0da7ec970f0b6bfa6f','No candidate matches. The nearest is local.pool (cpu: asked 1000, free 28500m).','ada',NULL);
INSERT INTO "events" VALUES(60,'2016-01-12 16:34:20.555000','admin','token.created','oslo','Created with the role peer',NULL,NULL);
INSERT INTO "events" VALUES(61,'2016-01-12 16:34:20.564000','peer:oslo','sale.held','tx-340cc49c48cbc1b2237b29616f47b545','cpu 1, memory 4Gi, pods 3 of pool, held until 2026-12-25T16:39:20Z','peer:oslo','local.pool');
INSERT INTO "events" VALUES(62,'2016-01-12 16:34:20.574000','peer:oslo','sale.held','tx-0898a11150334cf8988254a788245596','cpu 1, memory 4Gi, pods 3 of pool, held until 2026-12-25T16:39:20Z','peer:oslo','local.pool');
INSERT INTO "events" VALUES(63,'2016-01-12 16:34:20.587000','peer:oslo','contract.signed','con-1a2ae0da92075a96c545214','cpu 1, memory 4Gi, pods 3 of local.pool at 0.10 EUR per hour, until 2027-12-25T16:34:20Z','peer:oslo','local.pool');
INSERT INTO "events" VALUES(64,'2016-01-12 16:34:20.604000','ada','reservation.pending','res-1a2ae0da93df766615255ee','Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far','ada','seller.far');
INSERT INTO "events" VALUES(65,'2016-01-12 16:34:20.667000','system','reservation.unanswered','res-1a2ae0da93df766615255ee','The outcome of the reserve at seller is unknown: the connection was lost before the answer. It is asked again.','ada','seller.far');
CREATE TABLE facts (
	id TEXT NOT NULL, 
	value TEXT NOT NULL, 
	CONSTRAINT facts_pk PRIMARY KEY (id)
);
INSERT INTO "facts" VALUES('node-id','home');
INSERT INTO "facts" VALUES('key-check','bf6de9f0d98d7b8cfb4b162997fbc944');
INSERT INTO "facts" VALUES('currency','EUR');
INSERT INTO "facts" VALUES('rates','{"EUR": "1", "USD": "0.92"}');
CREATE TABLE flavors (
	id TEXT NOT NULL, 
	peer TEXT NOT NULL, 
	name TEXT NOT NULL, 
	offer TEXT NOT NULL, 
	updated_at DATETIME NOT NULL, 
	type TEXT NOT NULL, 
	architecture TEXT, 
	gpu_model TEXT, 
	country TEXT, 
	category TEXT, 
	terms TEXT NOT NULL, 
	latency DOUBLE, 
	carbon DOUBLE NOT NULL, 
	currency TEXT, 
	whole_cost DOUBLE NOT NULL, 
	least_cost DOUBLE NOT NULL, 
	cpu_cost DOUBLE NOT NULL, 
	memory_cost DOUBLE NOT NULL, 
	pods_cost DOUBLE NOT NULL, 
	storage_cost DOUBLE NOT NULL, 
	gpu_cost DOUBLE NOT NULL, 
	source TEXT NOT NULL, 
	grain_cpu BIGINT NOT NULL, 
	grain_memory BIGINT NOT NULL, 
	grain_pods BIGINT NOT NULL, 
	grain_storage BIGINT NOT NULL, 
	grain_gpu BIGINT NOT NULL, 
	grain_instances BIGINT NOT NULL, 
	step_cpu BIGINT NOT NULL, 
	step_memory BIGINT NOT NULL, 
	step_pods BIGINT NOT NULL, 
	step_storage BIGINT NOT NULL, 
	step_gpu BIGINT NOT NULL, 
	step_instances BIGINT NOT NULL, 
	CONSTRAINT flavors_pk PRIMARY KEY (id), 
	CONSTRAINT flavors_id_fk FOREIGN KEY(id) REFERENCES pools (id)
);
INSERT INTO "flavors" VALUES('local.pool','local','pool','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110,"gpu":2},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{"zone":"a"},"forSale":true}','2016-01-12 16:34:17.744000','K8Slice','amd64',NULL,NULL,NULL,'
["zone", "a"]
',NULL,1.0e+200,'EUR',3.2,2.90909090909090908838e-02,0.0001,2.32830643653869641808e-11,2.90909090909090908838e-02,3.2,1.6,'declared',1,1,1,1,1,1,1,1,1,1,1,1);
INSERT INTO "flavors" VALUES('local.shrunk','local','shrunk','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"2","memory":"32Gi","pods":110},"minimum":{},"step":{},"labels":{},"forSale":true}','2016-01-12 16:34:19.265000','K8Slice','amd64',NULL,NULL,NULL,'',NULL,1.0e+200,NULL,1.0e+200,1.0e+200,1.0e+100,1.0e+100,1.0e+100,1.0e+100,1.0e+100,'declared',1,1,1,1,1,1,1,1,1,1,1,1);
INSERT INTO "flavors" VALUES('local.cache','local','cache','{"type":"Service","capacity":{"instances":3},"minimum":{},"step":{},"labels":{},"service":{"name":"cache","description":"","category":"","tags":[],"configurationSchema":{"type":"object","properties":{"password":{"type":"string"},"user":{"type":"string"}},"required":["password","user"],"additionalProperties":false}},"forSale":true}','2016-01-12 16:34:17.785000','Service',NULL,NULL,NULL,NULL,'',NULL,1.0e+200,NULL,1.0e+200,1.0e+200,1.0e+100,1.0e+100,1.0e+100,1.0e+100,1.0e+100,'test',1,1,1,1,1,1,1,1,1,1,1,1);
CREATE TABLE handovers (
	id TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	message TEXT NOT NULL, 
	workload TEXT, 
	endpoints TEXT NOT NULL, 
	sealed_credentials TEXT, 
	sealed_kubeconfig TEXT, 
	token_expires_at DATETIME, 
	ends_at DATETIME, 
	due_at DATETIME, 
	busy_until DATETIME, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	ended_at DATETIME, 
	phase TEXT NOT NULL, 
	cause TEXT, 
	applied TEXT NOT NULL, 
	token_for TEXT, 
	refresh_at DATETIME, 
	CONSTRAINT handovers_pk PRIMARY KEY (id)
);
INSERT INTO "handovers" VALUES('con-1a2ae0da58cd69595f43ca5','ada','Waiting for the seller''s operator',NULL,'[]',NULL,NULL,NULL,NULL,'2016-01-12 16:34:19.839000',NULL,'2016-01-12 16:34:19.839000','2016-01-12 16:34:19.839000',NULL,'Provisioning',NULL,'{}',NULL,NULL);
CREATE TABLE heartbeats (
	id TEXT NOT NULL, 
	at DATETIME NOT NULL, 
	CONSTRAINT heartbeats_pk PRIMARY KEY (id)
);
INSERT INTO "heartbeats" VALUES('operator','2016-01-12 16:34:19.650000');
CREATE TABLE holds (
	id TEXT NOT NULL, 
	pool TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	state TEXT NOT NULL, 
	expires_at DATETIME, 
	ended_at DATETIME, 
	amounts_cpu BIGINT NOT NULL, 
	amounts_memory BIGINT NOT NULL, 
	amounts_pods BIGINT NOT NULL, 
	amounts_storage BIGINT NOT NULL, 
	amounts_gpu BIGINT NOT NULL, 
	amounts_instances BIGINT NOT NULL, 
	CONSTRAINT holds_pk PRIMARY KEY (id), 
	CONSTRAINT holds_pool_fk FOREIGN KEY(pool) REFERENCES pools (id)
);
INSERT INTO "holds" VALUES('hold-1a2ae0d9eebf6ca74734a67','local.pool','ada','sold',NULL,NULL,2000,8589934592,6,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2ae0d9efb31808c498185','local.pool','ada','held','2016-01-12 16:39:17.978000',NULL,500,68719476736,55,0,1,0);
INSERT INTO "holds" VALUES('hold-1a2ae0d9f04f0b77e2bfe34','local.pool','ada','returned',NULL,'2016-01-12 16:34:18.011000',1000,4294967296,3,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2ae0d9f26e11eb2ba32e8','local.pool','ada','expired',NULL,'2016-01-12 16:34:19.091000',1000,4294967296,3,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2ae0da390763a82d3e1cd','seller.far','ada','sold',NULL,NULL,1000,2147483648,6,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2ae0da3c93f2c2f1e6b3d','local.pool','ada','held','2016-01-12 16:39:19.208000',NULL,1000,4294967296,3,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2ae0da3c9c3e04347320f','seller.far','ada','held','2016-01-12 16:39:19.231000',NULL,1000,2147483648,6,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2ae0da3f1e7f7606f0187','local.shrunk','ada','sold',NULL,NULL,4000,34359738368,110,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2ae0da40b39ef97fde352','seller.far','ada','sold',NULL,NULL,1000,2147483648,6,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2ae0da58cf99d9089fd35','local.cache','ada','sold',NULL,NULL,0,0,0,0,0,1);
INSERT INTO "holds" VALUES('hold-1a2ae0da77619fa96508e7f','seller.far','ada','sold',NULL,NULL,1000,2147483648,6,0,0,0);
INSERT INTO "holds" VALUES('tx-340cc49c48cbc1b2237b29616f47b545','local.pool','peer:oslo','held','2016-01-12 16:39:20.564000',NULL,1000,4294967296,3,0,0,0);
INSERT INTO "holds" VALUES('tx-0898a11150334cf8988254a788245596','local.pool','peer:oslo','sold',NULL,NULL,1000,4294967296,3,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2ae0da93de8b4765dd2a5','seller.far','ada','held',NULL,NULL,1000,2147483648,6,0,0,0);
CREATE TABLE namespace_limits (
	id TEXT NOT NULL, 
	limits TEXT NOT NULL, 
	CONSTRAINT namespace_limits_pk PRIMARY KEY (id)
);
INSERT INTO "namespace_limits" VALUES('team','{"cpu":"32","gpu":2}');
CREATE TABLE peers (
	id TEXT NOT NULL, 
	url TEXT NOT NULL, 
	sealed_token TEXT, 
	ca_cert TEXT, 
	allow_http BOOLEAN NOT NULL, 
	source TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	node_id TEXT, 
	extended BOOLEAN NOT NULL, 
	outcome TEXT, 
	detail TEXT NOT NULL, 
	latency_ms DOUBLE, 
	checked_at DATETIME, 
	seen_at DATETIME, 
	etag TEXT, 
	revision BIGINT NOT NULL, 
	contracts_mark TEXT, 
	CONSTRAINT peers_pk PRIMARY KEY (id)
);
INSERT INTO "peers" VALUES('seller','http://127.0.0.1:44831','gAAAAABrLpsJJqJWRN6lye8KbxeAMYFJInTyFRKqm62BjWW8HxVuV2pGg_FujqSn59muN3R3_KP0-EQXTlctV8s_D-RTrY2vtdJL7YA6YShlbXVj9kp22oW9YEZUJuMbuQwN0V2J4GkT',NULL,0,'declared','2016-01-12 16:34:17.682000','seller',1,'ok','1 flavor',8.7,'2016-01-12 16:34:20.612000','2016-01-12 16:34:20.612000','"0fdfe18d6877ced1d338322ca7bfcbe4"',1,'2026-12-25T16:33:45.641000+00:00');
CREATE TABLE pools (
	id TEXT NOT NULL, 
	sold TEXT NOT NULL, 
	open_holds BIGINT NOT NULL, 
	selling BOOLEAN NOT NULL, 
	version BIGINT NOT NULL, 
	restocked_at DATETIME NOT NULL, 
	capacity_cpu BIGINT NOT NULL, 
	capacity_memory BIGINT NOT NULL, 
	capacity_pods BIGINT NOT NULL, 
	capacity_storage BIGINT NOT NULL, 
	capacity_gpu BIGINT NOT NULL, 
	capacity_instances BIGINT NOT NULL, 
	used_cpu BIGINT NOT NULL, 
	used_memory BIGINT NOT NULL, 
	used_pods BIGINT NOT NULL, 
	used_storage BIGINT NOT NULL, 
	used_gpu BIGINT NOT NULL, 
	used_instances BIGINT NOT NULL, 
	overhang_cpu BIGINT NOT NULL, 
	overhang_memory BIGINT NOT NULL, 
	overhang_pods BIGINT NOT NULL, 
	overhang_storage BIGINT NOT NULL, 
	overhang_gpu BIGINT NOT NULL, 
	overhang_instances BIGINT NOT NULL, 
	elsewhere_cpu BIGINT NOT NULL, 
	elsewhere_memory BIGINT NOT NULL, 
	elsewhere_pods BIGINT NOT NULL, 
	elsewhere_storage BIGINT NOT NULL, 
	elsewhere_gpu BIGINT NOT NULL, 
	elsewhere_instances BIGINT NOT NULL, 
	CONSTRAINT pools_pk PRIMARY KEY (id), 
	CONSTRAINT pools_cpu_not_oversold CHECK (used_cpu BETWEEN 0 AND capacity_cpu + overhang_cpu), 
	CONSTRAINT pools_gpu_not_oversold CHECK (used_gpu BETWEEN 0 AND capacity_gpu + overhang_gpu), 
	CONSTRAINT pools_instances_not_oversold CHECK (used_instances BETWEEN 0 AND capacity_instances + overhang_instances), 
	CONSTRAINT pools_memory_not_oversold CHECK (used_memory BETWEEN 0 AND capacity_memory + overhang_memory), 
	CONSTRAINT pools_pods_not_oversold CHECK (used_pods BETWEEN 0 AND capacity_pods + overhang_pods), 
	CONSTRAINT pools_storage_not_oversold CHECK (used_storage BETWEEN 0 AND capacity_storage + overhang_storage)
);
INSERT INTO "pools" VALUES('local.pool','[3000, 12884901888, 9, 0, 0, 0]',3,1,10,'2016-01-12 16:34:17.744000',32000,137438953472,110,0,2,0,5500,90194313216,70,0,1,0,0,0,0,0,0,0,0,0,0,0,0,0);
INSERT INTO "pools" VALUES('local.shrunk','[4000, 34359738368, 110, 0, 0, 0]',0,1,3,'2016-01-12 16:34:19.265000',2000,34359738368,110,0,0,0,4000,34359738368,110,0,0,0,2000,0,0,0,0,0,0,0,0,0,0,0);
INSERT INTO "pools" VALUES('local.cache','[0, 0, 0, 0, 0, 1]',0,1,2,'2016-01-12 16:34:17.785000',0,0,0,0,0,3,0,0,0,0,0,1,0,0,0,0,0,0,0,0,0,0,0,0);
INSERT INTO "pools" VALUES('seller.far','[3000, 6442450944, 18, 0, 0, 0]',2,1,6,'2016-01-12 16:34:17.876000',16000,34359738368,110,0,0,0,5000,10737418240,30,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0);
CREATE TABLE receipts (
	id TEXT NOT NULL, 
	fingerprint TEXT, 
	result TEXT, 
	refusal TEXT, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT receipts_pk PRIMARY KEY (id)
);
INSERT INTO "receipts" VALUES('1f2559df1c71c8b16b0c2fd05f9c9dcf','672cdde22387db05dc155a5950e9bdbe','gAAAAABrLpsJLf5ot5F7vaGRgHm9vhsl7y3Zq48jHA3YgaJDTmHKIJz2uyImg5tvZV8VYUbqWR_pt081OXnCpyeJmHvlhWLAZxORBXgK6Q_UGkVvg72aQayH3mVue1zV3E4Qiw3bH04T',NULL,'2016-01-12 16:34:17.944000');
INSERT INTO "receipts" VALUES('5bb61de521d445418cee2cebf2e495f9','dfb99d2ecb67524417a40068d61742db','res-1a2ae0d9eeb73f5614c69bd',NULL,'2016-01-12 16:34:17.962000');
INSERT INTO "receipts" VALUES('cb969e66edb045055c35c43dce52e888','071a75c77d80969c7d1aa863b2dee369',NULL,'{"code":"candidate-unavailable","detail":"local.shrunk cannot give this (cpu: asked 4, free 0; memory: asked 32Gi, free 0; pods: asked 110, free 0). Ask for less, or choose another.","candidate":"local.shrunk","shortfall":[{"constraint":"cpu","asked":"4","free":"0"},{"constraint":"memory","asked":"32Gi","free":"0"},{"constraint":"pods","asked":110,"free":0}]}','2016-01-12 16:34:19.255000');
CREATE TABLE reservations (
	id TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	phase TEXT NOT NULL, 
	origin TEXT, 
	items TEXT, 
	bundle TEXT, 
	discovery TEXT, 
	asked TEXT NOT NULL, 
	hold_seconds BIGINT NOT NULL, 
	buy BOOLEAN NOT NULL, 
	duration_seconds BIGINT NOT NULL, 
	auto_renew BOOLEAN NOT NULL, 
	max_cost_per_hour TEXT, 
	sealed_configuration TEXT, 
	solver_id TEXT, 
	candidate TEXT NOT NULL, 
	flavor TEXT NOT NULL, 
	hold TEXT NOT NULL, 
	resources TEXT NOT NULL, 
	price TEXT, 
	cost_per_hour TEXT, 
	expires_at DATETIME, 
	contract TEXT, 
	"transaction" TEXT, 
	intent TEXT, 
	attempts BIGINT NOT NULL, 
	request_id TEXT, 
	renewal TEXT, 
	tried TEXT, 
	limits TEXT, 
	problem TEXT, 
	due_at DATETIME, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	ended_at DATETIME, 
	CONSTRAINT reservations_pk PRIMARY KEY (id), 
	CONSTRAINT reservations_contract_fk FOREIGN KEY(contract) REFERENCES contracts (id)
);
INSERT INTO "reservations" VALUES('res-1a2ae0d9eeb73f5614c69bd','ada','Purchased',NULL,NULL,NULL,NULL,'[2000, 0, 0, 0, 0, 0]',300,1,0,0,NULL,NULL,NULL,'local.pool','pool','hold-1a2ae0d9eebf6ca74734a67','[2000, 8589934592, 6, 0, 0, 0]','{"amount":"0.20","currency":"EUR","period":"hour"}','0.20',NULL,'con-1a2ae0d9eeb4637c6260d8d',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,'2016-01-12 16:34:17.962000','2016-01-12 16:34:17.962000',NULL);
INSERT INTO "reservations" VALUES('res-1a2ae0d9efb661dea1ba0a2','ada','Held',NULL,NULL,NULL,NULL,'[500, 0, 0, 0, 1, 0]',300,0,2592000,1,NULL,NULL,NULL,'local.pool','pool','hold-1a2ae0d9efb31808c498185','[500, 68719476736, 55, 0, 1, 0]','{"amount":"1.60","currency":"EUR","period":"hour"}','1.60','2016-01-12 16:39:17.978000',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'2016-01-12 16:39:17.978000','2016-01-12 16:34:17.978000','2016-01-12 16:34:17.978000',NULL);
INSERT INTO "reservations" VALUES('res-1a2ae0d9f04e9ad1a573fe2','ada','Released',NULL,NULL,NULL,NULL,'[1000, 0, 0, 0, 0, 0]',300,1,2592000,1,NULL,NULL,NULL,'local.pool','pool','hold-1a2ae0d9f04f0b77e2bfe34','[1000, 4294967296, 3, 0, 0, 0]','{"amount":"0.10","currency":"EUR","period":"hour"}','0.10','2016-02-11 16:34:17.987000','con-1a2ae0d9f045f1f2a381ba6',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,'2016-01-12 16:34:17.987000','2016-01-12 16:34:18.011000','2016-01-12 16:34:18.011000');
INSERT INTO "reservations" VALUES('res-1a2ae0d9f264e0aba1c43a7','ada','Expired',NULL,NULL,NULL,NULL,'[1000, 0, 0, 0, 0, 0]',1,0,2592000,1,NULL,NULL,NULL,'local.pool','pool','hold-1a2ae0d9f26e11eb2ba32e8','[1000, 4294967296, 3, 0, 0, 0]','{"amount":"0.10","currency":"EUR","period":"hour"}','0.10','2016-01-12 16:34:19.021000',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,'2016-01-12 16:34:18.021000','2016-01-12 16:34:19.091000','2016-01-12 16:34:19.091000');
INSERT INTO "reservations" VALUES('res-1a2ae0da38f3bf2e086a5b4','ada','Purchased',NULL,NULL,NULL,NULL,'[1000, 0, 0, 0, 0, 0]',300,1,3600,0,NULL,NULL,NULL,'seller.far','far','hold-1a2ae0da390763a82d3e1cd','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}','0.055137','2016-01-12 17:34:19.186000','con-1a2ae0da39ce2af2bff8b67','tx-e70c8137a723355932c0a7a86b26d22d',NULL,0,'82d30634ec26635c',NULL,NULL,'{"cpu":"64","holds":20}',NULL,'2016-01-12 17:34:19.186000','2016-01-12 16:34:19.151000','2016-01-12 16:34:19.199000',NULL);
INSERT INTO "reservations" VALUES('res-1a2ae0da3c90921834eb0b5','ada','Held',NULL,NULL,'res-1a2ae0da3c953f603d349a5',NULL,'[1000, 0, 0, 0, 0, 0]',300,0,2592000,1,NULL,NULL,NULL,'local.pool','pool','hold-1a2ae0da3c93f2c2f1e6b3d','[1000, 4294967296, 3, 0, 0, 0]','{"amount":"0.10","currency":"EUR","period":"hour"}','0.10','2016-01-12 16:39:19.208000',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'2016-01-12 16:39:19.208000','2016-01-12 16:34:19.208000','2016-01-12 16:34:19.208000',NULL);
INSERT INTO "reservations" VALUES('res-1a2ae0da3c9a3554107087b','ada','Held',NULL,NULL,'res-1a2ae0da3c953f603d349a5',NULL,'[1000, 0, 0, 0, 0, 0]',300,0,2592000,1,NULL,NULL,NULL,'seller.far','far','hold-1a2ae0da3c9c3e04347320f','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}','0.055137','2016-01-12 16:39:19.231000',NULL,'tx-fe480c89e59333505f3f71434f2efd78',NULL,0,'9fbf7bcf9071b8ed',NULL,NULL,'{"cpu":"64","holds":20}',NULL,'2016-01-12 16:39:19.231000','2016-01-12 16:34:19.208000','2016-01-12 16:34:19.231000',NULL);
INSERT INTO "reservations" VALUES('res-1a2ae0da3c953f603d349a5','ada','Held',NULL,'["res-1a2ae0da3c90921834eb0b5","res-1a2ae0da3c9a3554107087b"]',NULL,NULL,'[0, 0, 0, 0, 0, 0]',300,0,2592000,1,NULL,NULL,NULL,'','','','[2000, 6442450944, 9, 0, 0, 0]',NULL,'0.155137','2016-01-12 16:39:19.208000',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,'2016-01-12 16:34:19.208000','2016-01-12 16:34:19.240000',NULL);
INSERT INTO "reservations" VALUES('res-1a2ae0da3f1ec4b977d3eff','ada','Purchased',NULL,NULL,NULL,NULL,'[0, 0, 0, 0, 0, 0]',300,1,0,0,NULL,NULL,NULL,'local.shrunk','shrunk','hold-1a2ae0da3f1e7f7606f0187','[4000, 34359738368, 110, 0, 0, 0]',NULL,NULL,NULL,'con-1a2ae0da3f1bf94cb01c06d',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,'2016-01-12 16:34:19.248000','2016-01-12 16:34:19.248000',NULL);
INSERT INTO "reservations" VALUES('res-1a2ae0da40b7d2a238d8ecf','ada','Purchased',NULL,NULL,NULL,NULL,'[1000, 0, 0, 0, 0, 0]',300,1,0,0,NULL,NULL,NULL,'seller.far','far','hold-1a2ae0da40b39ef97fde352','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}','0.055137',NULL,'con-1a2ae0da415e6ec0985659d','tx-292fca0fde041101033c20c596e14289',NULL,0,'d84825be3b5771f4',NULL,NULL,'{"cpu":"64","holds":20}',NULL,NULL,'2016-01-12 16:34:19.275000','2016-01-12 16:34:19.313000',NULL);
INSERT INTO "reservations" VALUES('res-1a2ae0da589557fb05d5fc0','ada','Purchased',NULL,NULL,NULL,NULL,'[0, 0, 0, 0, 0, 0]',300,1,0,0,NULL,'gAAAAABrLpsLFMC5dupNkD8mZZnNAmjKYVvZSCjVvbzCMSgdPjSkGkFD7ZdzTgAwM__5NMuLrxP0Zr_eFw-htayUDsJi72iUOT13HnpZc5MiehBNi1GvnKRkKpDDNiVqCU_COg0ZiC7Ym0EpHOF4cU39R2su7m3-9u-QEDqvCooAyzKbTrsbsnY=',NULL,'local.cache','cache','hold-1a2ae0da58cf99d9089fd35','[0, 0, 0, 0, 0, 1]',NULL,NULL,NULL,'con-1a2ae0da58cd69595f43ca5',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,'2016-01-12 16:34:19.656000','2016-01-12 16:34:19.656000',NULL);
INSERT INTO "reservations" VALUES('res-1a2ae0da6575feb9c4c4a70','ada','Purchased',NULL,NULL,NULL,'dis-1a2ae0da6575faee8a8484b','[1000, 0, 0, 0, 0, 0]',300,1,2592000,1,NULL,NULL,'sol-1a2ae0da6575faee8a8484b','seller.far','far','hold-1a2ae0da77619fa96508e7f','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}','0.055137','2016-02-11 16:34:20.180000','con-1a2ae0da78596ff6b4b2933','tx-ae1aba3db0b89b4e5897da5fb10ed677',NULL,0,'eb0c6b0e59f3be59',NULL,NULL,'{"cpu":"64","holds":20}',NULL,'2016-02-11 14:34:20.180000','2016-01-12 16:34:20.150000','2016-01-12 16:34:20.188000',NULL);
INSERT INTO "reservations" VALUES('res-1a2ae0da93df766615255ee','ada','Pending',NULL,NULL,NULL,NULL,'[1000, 0, 0, 0, 0, 0]',300,0,2592000,1,NULL,NULL,NULL,'seller.far','far','hold-1a2ae0da93de8b4765dd2a5','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}','0.055137',NULL,NULL,NULL,'reserve',1,'ea9952d3a61e403c',NULL,NULL,'{"cpu":"64","holds":20}','{"code":"peer-unreachable","detail":"The outcome of the reserve at seller is unknown: the connection was lost before the answer. It is asked again.","peer":"seller"}','2016-01-12 16:34:20.917000','2016-01-12 16:34:20.604000','2016-01-12 16:34:20.604000',NULL);
CREATE TABLE sales (
	id TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	buyer TEXT NOT NULL, 
	candidate TEXT NOT NULL, 
	flavor TEXT NOT NULL, 
	price TEXT, 
	duration_seconds BIGINT NOT NULL, 
	sealed_configuration TEXT, 
	contract TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT sales_pk PRIMARY KEY (id), 
	CONSTRAINT sales_id_fk FOREIGN KEY(id) REFERENCES holds (id)
);
INSERT INTO "sales" VALUES('tx-340cc49c48cbc1b2237b29616f47b545','peer:oslo','{"ID":"oslo","IP":"","domain":""}','local.pool','pool','{"amount":"0.10","currency":"EUR","period":"hour"}',31536000,NULL,'con-1a2ae0da916e6d2d99d260c','2016-01-12 16:34:20.564000');
INSERT INTO "sales" VALUES('tx-0898a11150334cf8988254a788245596','peer:oslo','{"ID":"oslo","IP":"","domain":""}','local.pool','pool','{"amount":"0.10","currency":"EUR","period":"hour"}',31536000,NULL,'con-1a2ae0da92075a96c545214','2016-01-12 16:34:20.574000');
CREATE TABLE sessions (
	id TEXT NOT NULL, 
	token_hash TEXT NOT NULL, 
	is_link BOOLEAN NOT NULL, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT sessions_pk PRIMARY KEY (id)
);
INSERT INTO "sessions" VALUES('92b1f907f2691887348db9801eca72b5e3b9d038991db9c2b112cf44cc2a85e3','6485447c53cf1f3d6f9ed5555889682fcc808446f13b9406b56a1faefba9750d',0,'2016-01-13 04:34:17.824000');
CREATE TABLE solvers (
	id TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	origin TEXT, 
	terms TEXT NOT NULL, 
	sealed_configuration TEXT, 
	phase TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	message TEXT NOT NULL, 
	discovery TEXT, 
	claim TEXT NOT NULL, 
	reservation TEXT, 
	reservation_phase TEXT, 
	contract TEXT, 
	allocation TEXT, 
	allocation_phase TEXT, 
	queued_at DATETIME NOT NULL, 
	wait_until DATETIME NOT NULL, 
	refusals BIGINT NOT NULL, 
	retry_at DATETIME, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	ended_at DATETIME, 
	CONSTRAINT solvers_pk PRIMARY KEY (id)
);
INSERT INTO "solvers" VALUES('sol-1a2ae0da6575faee8a8484b','ada',NULL,'{"selector":{"type":"K8Slice","cpu":"1","sort":"cost"},"findCandidate":true,"reserveAndBuy":true,"establishPeering":false}',NULL,'Solved','Purchased','Bought cpu 1, memory 2Gi, pods 6 as con-1a2ae0da78596ff6b4b2933. Turn establishPeering on to have it handed over.','dis-1a2ae0da6575faee8a8484b','res-1a2ae0da6575feb9c4c4a70','res-1a2ae0da6575feb9c4c4a70','Purchased','con-1a2ae0da78596ff6b4b2933',NULL,NULL,'2016-01-12 16:34:19.862000','2016-01-12 16:39:19.862000',0,NULL,'2016-01-12 16:34:19.862000','2016-01-12 16:34:20.196000',NULL);
INSERT INTO "solvers" VALUES('sol-1a2ae0da7ec970f0b6bfa6f','ada',NULL,'{"selector":{"type":"K8Slice","cpu":"1000","sort":"cost"},"findCandidate":true,"reserveAndBuy":true,"establishPeering":false}',NULL,'Waiting','WaitingForCapacity','No candidate matches. The nearest is local.pool (cpu: asked 1000, free 28500m).','dis-1a2ae0da7ec970f0b6bfa6f','res-1a2ae0da7ec960b7ba9e1ac',NULL,NULL,NULL,NULL,NULL,'2016-01-12 16:34:20.268000','2016-01-12 16:39:20.268000',0,NULL,'2016-01-12 16:34:20.268000','2016-01-12 16:34:20.471000',NULL);
CREATE TABLE tokens (
	id TEXT NOT NULL, 
	hash TEXT NOT NULL, 
	role TEXT NOT NULL, 
	node_id TEXT, 
	limits TEXT, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT tokens_pk PRIMARY KEY (id)
);
INSERT INTO "tokens" VALUES('eye','1114c4032a0af111ba3d1fbdd1b2f502a6394c8d74ede2aba446c629cb06411d','viewer',NULL,NULL,'2016-01-12 16:34:17.813000');
INSERT INTO "tokens" VALUES('ada','33bb7e9473ff63feea64df1b3870a48b47cb25095ae501b12fcfb96ce87cb507','user',NULL,'{"cpu":"64","holds":20}','2016-01-12 16:34:17.944000');
INSERT INTO "tokens" VALUES('oslo','731e5f5c9ef7a699f67a6b94e5f8182450741362641c621c365c3f5e39ba8350','peer','oslo',NULL,'2016-01-12 16:34:20.555000');
CREATE INDEX candidate_solvers_by_candidate ON candidate_solvers (candidate);
CREATE INDEX candidate_solvers_by_via ON candidate_solvers (via);
CREATE INDEX discoveries_by_age ON discoveries (created_at, id);
CREATE INDEX discoveries_by_due ON discoveries (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX discoveries_by_origin ON discoveries (origin) WHERE origin IS NOT NULL;
CREATE INDEX discoveries_by_owner ON discoveries (owner, created_at, id);
CREATE INDEX events_by_owner ON events (owner, id);
CREATE INDEX events_by_subject ON events (subject);
CREATE INDEX handovers_by_age ON handovers (created_at, id);
CREATE INDEX handovers_live ON handovers (due_at) WHERE ended_at IS NULL;
CREATE INDEX receipts_by_age ON receipts (created_at);
CREATE INDEX solvers_by_age ON solvers (created_at, id);
CREATE INDEX solvers_by_end ON solvers (ended_at) WHERE ended_at IS NOT NULL;
CREATE INDEX solvers_by_origin ON solvers (origin) WHERE origin IS NOT NULL;
CREATE INDEX solvers_by_owner ON solvers (owner, created_at, id);
CREATE INDEX solvers_by_phase ON solvers (phase, queued_at);
CREATE UNIQUE INDEX tokens_by_hash ON tokens (hash);
CREATE INDEX candidates_by_cpu_cost ON candidates (type, cpu_cost, id);
CREATE INDEX candidates_by_gpu_cost ON candidates (type, gpu_cost, id);
CREATE INDEX candidates_by_least_cost ON candidates (type, least_cost, id);
CREATE INDEX candidates_by_memory_cost ON candidates (type, memory_cost, id);
CREATE INDEX candidates_by_peer ON candidates (peer);
CREATE INDEX candidates_by_pods_cost ON candidates (type, pods_cost, id);
CREATE INDEX candidates_by_storage_cost ON candidates (type, storage_cost, id);
CREATE INDEX candidates_by_whole_cost ON candidates (type, whole_cost, id);
CREATE INDEX flavors_by_cpu_cost ON flavors (type, cpu_cost, id);
CREATE INDEX flavors_by_gpu_cost ON flavors (type, gpu_cost, id);
CREATE INDEX flavors_by_least_cost ON flavors (type, least_cost, id);
CREATE INDEX flavors_by_memory_cost ON flavors (type, memory_cost, id);
CREATE INDEX flavors_by_pods_cost ON flavors (type, pods_cost, id);
CREATE INDEX flavors_by_storage_cost ON flavors (type, storage_cost, id);
CREATE INDEX flavors_by_whole_cost ON flavors (type, whole_cost, id);
CREATE INDEX holds_by_end ON holds (ended_at) WHERE ended_at IS NOT NULL AND state != 'returned';
CREATE INDEX holds_by_expiry ON holds (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX holds_live_by_owner ON holds (owner) WHERE ended_at IS NULL;
CREATE INDEX contracts_by_age ON contracts (created_at, id);
CREATE INDEX contracts_by_change ON contracts (changed_at) WHERE changed_at IS NOT NULL;
CREATE INDEX contracts_by_due ON contracts (due_at) WHERE due_at IS NOT NULL;
CREATE UNIQUE INDEX contracts_by_hold ON contracts (hold);
CREATE INDEX contracts_by_owner ON contracts (owner, created_at, id);
CREATE INDEX contracts_by_seller_contract ON contracts (seller_contract) WHERE seller_contract IS NOT NULL;
CREATE INDEX contracts_by_warning ON contracts (warn_at) WHERE warn_at IS NOT NULL;
CREATE INDEX contracts_live_by_candidate ON contracts (candidate) WHERE ended_at IS NULL;
CREATE INDEX allocations_by_age ON allocations (created_at, id);
CREATE UNIQUE INDEX allocations_by_contract ON allocations (contract);
CREATE INDEX allocations_by_owner ON allocations (owner, created_at, id);
CREATE INDEX allocations_live ON allocations (due_at) WHERE ended_at IS NULL;
CREATE INDEX reservations_by_age ON reservations (created_at, id);
CREATE INDEX reservations_by_bundle ON reservations (bundle) WHERE bundle IS NOT NULL;
CREATE INDEX reservations_by_contract ON reservations (contract) WHERE contract IS NOT NULL;
CREATE INDEX reservations_by_due ON reservations (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX reservations_by_end ON reservations (ended_at) WHERE ended_at IS NOT NULL;
CREATE INDEX reservations_by_intent ON reservations (intent) WHERE intent IS NOT NULL;
CREATE INDEX reservations_by_origin ON reservations (origin) WHERE origin IS NOT NULL;
CREATE INDEX reservations_by_owner ON reservations (owner, created_at, id);
CREATE INDEX reservations_live_bundles ON reservations (id) WHERE items IS NOT NULL AND ended_at IS NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',65);
COMMIT;
