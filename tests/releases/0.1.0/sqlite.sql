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
INSERT INTO "allocations" VALUES('alloc-b5648845e37806b37f08894','ada','The seller seller refused: seller has no cluster to hand over: its operator has never run. Retry once `broker operator` runs there.',NULL,'[]',NULL,NULL,NULL,NULL,NULL,NULL,'2016-01-12 15:37:43.860000','2016-01-12 15:37:44.125000','2016-01-12 15:37:44.125000','con-1a2add9d49a8f6c91a07404','Failed','not-supported',NULL,NULL,0,'2016-01-12 15:37:43.860000');
INSERT INTO "allocations" VALUES('alloc-b5bdc594f71170d671de92e','ada','Waiting for the seller''s operator',NULL,'[]',NULL,NULL,NULL,NULL,'2016-01-12 15:37:45.358000',NULL,'2016-01-12 15:37:44.171000','2016-01-12 15:37:44.400000',NULL,'con-1a2add9d5e254285f3fc3af','Provisioning',NULL,NULL,NULL,1,'2016-01-12 15:37:44.171000');
CREATE TABLE blueprints (
	id TEXT NOT NULL, 
	flavor TEXT NOT NULL, 
	sealed_templates TEXT NOT NULL, 
	CONSTRAINT blueprints_pk PRIMARY KEY (id)
);
INSERT INTO "blueprints" VALUES('8865766ae2dd934de04153977de8c866','cache','gAAAAABrLo3G7WAJLLr0x_kEv9rGGOQfixfTPB-AOSFwG0ljOrJroLqk4xVfQJYcMFKH5fSMYe9EixEgOzf9Czbnx4S7Ck1aZ-OiKS1HSzZDmP469dWe4jdS08_FCJh8lCrBv2J7t_ALbYgElmZrGVj44RiJurWq4UgKCc1jBOZ0FnWqLMwjkvh4p8HgZLU251KUQqaPFCAQ3HF_N3hZMx9klc_TkBbu8E2S1cb7YjId32layIx3vgPdX11aP2cBOky79VAdeuebyaGenHXkq1FcyLkjBRLfAq2-lq_CU97HSvUPt2esdm5Mf1nAh1Ta-HiQAg_-jVznSZwPrJWuqjxa6eovn4OfnNcFUBExyZw3JEicL-S-0ACugalMsN9qTXqxM2JDnKQYbL4ZGQqWwgGcSza4_zAkwnMqM0Mpr3Mw0F9fssE1unDgyxGDXZsC-naVKtOCIbSSI6yrobgEglLFKQHoaCfZRkPUmkryyJuJnTdTjrH88adJY2X1ON4FC0JpCoALussE6Je5SoafnCqLVCcM95_Sxk_bYfbFBebaLNysGZKsXZrycRb9x1eM7iLAPCVEx88JMLdacpMLy-u7R54_J4Ks2Nzz5JvApJ5MsXPqPWRljxKUtJWR-dkv6pVZE0lAQOQojrk2DwQ0g8P8pN9Vp8miqqUM3nw561WV4F6JXjI3F46cqZqZhWRKy-wEseHgmdS8pLc744tm6XUaW6xYrN6b4Tq_9SfsVdwNL_QlS3Uuj-fCKK6aAxTkzn0vJyoq4pL8UrpkxAVqQE8NsW0tahHnZSo-cxbg7J8oyMBmVuUABOsea0ynnvPWf3ojrDaAXyWAPnajADFetD0YPyCwXQANO0Jp8KFq2fF6EPmJVFZM1VchFKOsGQ8HBt6gdkIQt3sD1MaYRuw0SFM1C2eEJsujzPXI3_6umdF6D0hQn42Vr0Gwu41WXZ1ifO0V9Vg6ySQpiOH6hkbTzF3h1U94HausMWUV6-MzF2rzI6eGdIdwVaT3emU9LxAt-hKlnvo5GMBNDWneXelJGU4RewedBvj8Fg1-CmLuILVrgV8O29GrGUNLcvEMU9_zm-9GROYhCUVd8hLVuyoynBUHvsqdHRnUZqER3DoDV1VD55LVPWQCNdvDyo98XT7EpIGaQSaW-gH3ScAWc8SqgTYG9MvxXfOWdV1CnvyxzoPoW5v-sb03fA0tKjlU5KLPC8C3fn0qUfFC');
CREATE TABLE candidate_solvers (
	id TEXT NOT NULL, 
	candidate TEXT NOT NULL, 
	solver_id TEXT NOT NULL, 
	via TEXT NOT NULL, 
	claimed_at DATETIME, 
	CONSTRAINT candidate_solvers_pk PRIMARY KEY (id)
);
INSERT INTO "candidate_solvers" VALUES('dis-1a2add9d70a934e2dc08759/seller.far','seller.far','sol-1a2add9d70a934e2dc08759','dis-1a2add9d70a934e2dc08759',NULL);
INSERT INTO "candidate_solvers" VALUES('dis-1a2add9d70a934e2dc08759/local.pool','local.pool','sol-1a2add9d70a934e2dc08759','dis-1a2add9d70a934e2dc08759',NULL);
INSERT INTO "candidate_solvers" VALUES('hold-1a2add9d7f431e7666796da','seller.far','sol-1a2add9d70a934e2dc08759','hold-1a2add9d7f431e7666796da','2016-01-12 15:37:44.691000');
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
INSERT INTO "candidates" VALUES('seller.far','seller','far','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}','2016-01-12 15:37:42.459000','K8Slice','amd64',NULL,NULL,NULL,'',NULL,1.0e+200,'USD',8.82191780821917848065e-01,8.01992528019925335347e-03,5.51369863013698630104e-05,2.56751600193650766782e-11,8.01992528019925335347e-03,8.82191780821917848065e-01,8.82191780821917848065e-01,1,1,1,1,1,1,1,1,1,1,1,1,1);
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
INSERT INTO "contracts" VALUES('con-1a2add9cf6b90f68f4cbcda','local','Active','ada','home','home','local.pool','pool','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110,"gpu":2},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{"zone":"a"},"forSale":true}','hold-1a2add9cf6a1c3a3ca0a47e','hold-1a2add9cf6a1c3a3ca0a47e',NULL,'[2000, 8589934592, 6, 0, 0, 0]','{"amount":"0.20","currency":"EUR","period":"hour"}','0.20',NULL,0,NULL,NULL,NULL,0,NULL,NULL,'2016-01-12 15:37:42.506000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2add9cf789a3c00325614','local','Ended','ada','home','home','local.pool','pool','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110,"gpu":2},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{"zone":"a"},"forSale":true}','hold-1a2add9cf780944767e872d','hold-1a2add9cf780944767e872d',NULL,'[1000, 4294967296, 3, 0, 0, 0]','{"amount":"0.10","currency":"EUR","period":"hour"}','0.10',NULL,2592000,'2016-02-11 15:37:42.519000',NULL,NULL,0,NULL,'released','2016-01-12 15:37:42.519000','2016-01-12 15:37:42.531000','2016-01-12 15:37:42.531000');
INSERT INTO "contracts" VALUES('con-1a2add9d40db26d40b49f46','bought','Active','ada','home','seller','seller.far','far','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}','hold-1a2add9d3ff56fdebae844b','tx-5e0c3755a01d643b47e2c33f45341f50','con-1a2add9d40db26d40b49f46','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}','0.055137',NULL,3600,'2016-01-12 16:37:43.718000','2016-01-12 16:22:43.720250',NULL,0,NULL,NULL,'2016-01-12 15:37:43.727000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2add9d45ad8c0059190fb','local','Active','ada','home','home','local.shrunk','shrunk','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"4","memory":"32Gi","pods":110},"minimum":{},"step":{},"labels":{},"forSale":true}','hold-1a2add9d45a0639744024e3','hold-1a2add9d45a0639744024e3',NULL,'[4000, 34359738368, 110, 0, 0, 0]',NULL,NULL,NULL,0,NULL,NULL,NULL,0,NULL,NULL,'2016-01-12 15:37:43.769000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2add9d49a8f6c91a07404','bought','Active','ada','home','seller','seller.far','far','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}','hold-1a2add9d4940446d25176be','tx-38d884c0d56996badb2014233f639ca0','con-1a2add9d49a8f6c91a07404','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}','0.055137',NULL,0,NULL,NULL,NULL,0,NULL,NULL,'2016-01-12 15:37:43.853000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2add9d5e254285f3fc3af','local','Active','ada','home','home','local.cache','cache','{"type":"Service","capacity":{"instances":3},"minimum":{},"step":{},"labels":{},"service":{"name":"cache","description":"","category":"","tags":[],"configurationSchema":{"type":"object","properties":{"password":{"type":"string"},"user":{"type":"string"}},"required":["password","user"],"additionalProperties":false}},"forSale":true}','hold-1a2add9d5e25e5d1a1de4a8','hold-1a2add9d5e25e5d1a1de4a8',NULL,'[0, 0, 0, 0, 0, 1]',NULL,NULL,'gAAAAABrLo3IvDSbuMY0fcyHT1WmGY36zZXi_Y6J8mDvEU3m0Fs-WWXI6W_3BnYP-B11GOaKFXekROOgg34LcMKQNqA96op9A7LdhjQvv-KTLeBprlFW-KolIDY2Wb15TFGaUsts7Ikk-H7n2_rYLX-U36rJLX8kxjnDyOUiWyVOOhnNiDTK1SA=',0,NULL,NULL,NULL,1,NULL,NULL,'2016-01-12 15:37:44.159000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2add9d7ff3c92d8bac309','bought','Active','ada','home','seller','seller.far','far','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}','hold-1a2add9d7f431e7666796da','tx-bbe89bd33ed977a3594b3e2fb5164075','con-1a2add9d7ff3c92d8bac309','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}','0.055137',NULL,2592000,'2016-02-11 15:37:44.740000','2016-02-11 14:37:44.740000',NULL,0,NULL,NULL,'2016-01-12 15:37:44.746000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2add9d95e275cd5750ff1','sold','Active','peer:oslo','oslo','home','local.pool','pool','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110,"gpu":2},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{"zone":"a"},"forSale":true}','tx-1d373022a3f5cf49553db9fcae89df3e','tx-1d373022a3f5cf49553db9fcae89df3e',NULL,'[1000, 4294967296, 3, 0, 0, 0]','{"amount":"0.10","currency":"EUR","period":"hour"}','0.10',NULL,31536000,'2017-01-11 15:37:45.059000','2017-01-11 14:37:45.059000','2017-01-11 15:37:45.059000',0,NULL,NULL,'2016-01-12 15:37:45.059000',NULL,NULL);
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
INSERT INTO "discoveries" VALUES('dis-1a2add9cf558e4e73dcb1ed','admin',NULL,'{"selector":{"type":"K8Slice","cpu":"1","sort":"cost"},"timeoutSeconds":5.0,"subscribe":true,"maxCandidates":100}','["seller.far","local.pool"]',0,'[{"name":"seller","outcome":"ok","detail":"1 flavor"}]','[{"candidate":"local.shrunk","lacks":[{"constraint":"forSale","asked":"true","found":"false"}]}]','2016-01-12 15:37:42.484000','2016-01-12 15:37:44.920000','2016-01-12 15:37:45.120000');
INSERT INTO "discoveries" VALUES('dis-1a2add9d70a934e2dc08759','ada',NULL,'{"selector":{"type":"K8Slice","cpu":"1","sort":"cost"},"timeoutSeconds":5.0,"subscribe":false,"maxCandidates":20,"solverID":"sol-1a2add9d70a934e2dc08759"}','["seller.far","local.pool"]',0,'[{"name":"seller","outcome":"ok","detail":"1 flavor"}]','[{"candidate":"local.shrunk","lacks":[{"constraint":"forSale","asked":"true","found":"false"}]}]','2016-01-12 15:37:44.514000','2016-01-12 15:37:44.677000',NULL);
INSERT INTO "discoveries" VALUES('dis-1a2add9d86e957e0e8e667d','ada',NULL,'{"selector":{"type":"K8Slice","cpu":"1000","sort":"cost"},"timeoutSeconds":5.0,"subscribe":false,"maxCandidates":20,"solverID":"sol-1a2add9d86e957e0e8e667d"}','[]',0,'[{"name":"seller","outcome":"ok","detail":"1 flavor"}]','[{"candidate":"local.pool","lacks":[{"constraint":"cpu","asked":"1000","free":"28500m"}]},{"candidate":"seller.far","lacks":[{"constraint":"cpu","asked":"1000","free":"12"}]},{"candidate":"local.shrunk","lacks":[{"constraint":"forSale","asked":"true","found":"false"}]}]','2016-01-12 15:37:44.868000','2016-01-12 15:37:45.026000',NULL);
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
INSERT INTO "events" VALUES(1,'2016-01-12 15:37:42.253000','admin','peer.added','seller','Called at http://127.0.0.1:44903',NULL,NULL);
INSERT INTO "events" VALUES(2,'2016-01-12 15:37:42.284000','admin','rate.changed','USD','1 USD is 0.92 EUR',NULL,NULL);
INSERT INTO "events" VALUES(3,'2016-01-12 15:37:42.312000','admin','namespace.limited','team','Limits set to {''cpu'': ''32'', ''gpu'': 2}','namespace:team',NULL);
INSERT INTO "events" VALUES(4,'2016-01-12 15:37:42.358000','admin','flavor.created','pool','Offers cpu 32, memory 128Gi, pods 110, gpu 2',NULL,'local.pool');
INSERT INTO "events" VALUES(5,'2016-01-12 15:37:42.380000','admin','flavor.created','shrunk','Offers cpu 4, memory 32Gi, pods 110',NULL,'local.shrunk');
INSERT INTO "events" VALUES(6,'2016-01-12 15:37:42.388000','system','blueprint.created','cache','Deploys 4 objects',NULL,NULL);
INSERT INTO "events" VALUES(7,'2016-01-12 15:37:42.397000','system','flavor.created','cache','Offers instances 3',NULL,'local.cache');
INSERT INTO "events" VALUES(8,'2016-01-12 15:37:42.419000','admin','token.created','eye','Created with the role viewer',NULL,NULL);
INSERT INTO "events" VALUES(9,'2016-01-12 15:37:42.423000','admin','session.opened','admin','Signed in to the console','admin',NULL);
INSERT INTO "events" VALUES(10,'2016-01-12 15:37:42.459000','system','peer.refreshed','seller','Its flavors: 1 new',NULL,NULL);
INSERT INTO "events" VALUES(11,'2016-01-12 15:37:42.459000','system','peer.answered','seller','ok: 1 flavor',NULL,NULL);
INSERT INTO "events" VALUES(12,'2016-01-12 15:37:42.484000','admin','discovery.created','dis-1a2add9cf558e4e73dcb1ed','3 candidates match.','admin',NULL);
INSERT INTO "events" VALUES(13,'2016-01-12 15:37:42.495000','admin','token.created','ada','Created with the role user',NULL,NULL);
INSERT INTO "events" VALUES(14,'2016-01-12 15:37:42.506000','ada','contract.signed','con-1a2add9cf6b90f68f4cbcda','cpu 2, memory 8Gi, pods 6 of local.pool at 0.20 EUR per hour, with no end','ada','local.pool');
INSERT INTO "events" VALUES(15,'2016-01-12 15:37:42.506000','ada','reservation.purchased','res-1a2add9cf6a508d7ed71b0d','cpu 2, memory 8Gi, pods 6 of local.pool, as con-1a2add9cf6b90f68f4cbcda','ada','local.pool');
INSERT INTO "events" VALUES(16,'2016-01-12 15:37:42.512000','ada','reservation.held','res-1a2add9cf71959863a04971','cpu 500m, memory 64Gi, pods 55, gpu 1 of local.pool, held until 2026-12-25T15:42:42Z','ada','local.pool');
INSERT INTO "events" VALUES(17,'2016-01-12 15:37:42.519000','ada','contract.signed','con-1a2add9cf789a3c00325614','cpu 1, memory 4Gi, pods 3 of local.pool at 0.10 EUR per hour, until 2027-01-24T15:37:42Z','ada','local.pool');
INSERT INTO "events" VALUES(18,'2016-01-12 15:37:42.519000','ada','reservation.purchased','res-1a2add9cf78ce895035f444','cpu 1, memory 4Gi, pods 3 of local.pool, as con-1a2add9cf789a3c00325614','ada','local.pool');
INSERT INTO "events" VALUES(19,'2016-01-12 15:37:42.531000','ada','contract.ended','con-1a2add9cf789a3c00325614','Released: cpu 1, memory 4Gi, pods 3 returned','ada','local.pool');
INSERT INTO "events" VALUES(20,'2016-01-12 15:37:42.531000','ada','reservation.released','res-1a2add9cf78ce895035f444','Released by ada','ada','local.pool');
INSERT INTO "events" VALUES(21,'2016-01-12 15:37:42.539000','ada','reservation.held','res-1a2add9cf8b00e974a3c9b7','cpu 1, memory 4Gi, pods 3 of local.pool, held until 2026-12-25T15:37:43Z','ada','local.pool');
INSERT INTO "events" VALUES(22,'2016-01-12 15:37:43.550000','system','hold.expired','hold-1a2add9cf8ba73d64bbd89b','Not purchased in time: cpu 1, memory 4Gi, pods 3 returned','ada','local.pool');
INSERT INTO "events" VALUES(23,'2016-01-12 15:37:43.658000','system','reservation.expired','res-1a2add9cf8b00e974a3c9b7','The hold was not purchased in time','ada','local.pool');
INSERT INTO "events" VALUES(24,'2016-01-12 15:37:43.679000','ada','reservation.pending','res-1a2add9d3ff34f0df17794b','Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far','ada','seller.far');
INSERT INTO "events" VALUES(25,'2016-01-12 15:37:43.705000','system','reservation.pending','res-1a2add9d3ff34f0df17794b','Asking seller to purchase cpu 1, memory 2Gi, pods 6 of seller.far','ada','seller.far');
INSERT INTO "events" VALUES(26,'2016-01-12 15:37:43.727000','system','contract.signed','con-1a2add9d40db26d40b49f46','cpu 1, memory 2Gi, pods 6 of seller.far at 43.75 USD per month, until 2026-12-25T16:37:43Z','ada','seller.far');
INSERT INTO "events" VALUES(27,'2016-01-12 15:37:43.727000','system','reservation.purchased','res-1a2add9d3ff34f0df17794b','cpu 1, memory 2Gi, pods 6 of seller.far, as con-1a2add9d40db26d40b49f46','ada','seller.far');
INSERT INTO "events" VALUES(28,'2016-01-12 15:37:43.733000','ada','reservation.held','res-1a2add9d435cebd9b00a0ab','cpu 1, memory 4Gi, pods 3 of local.pool, held until 2026-12-25T15:42:43Z','ada','local.pool');
INSERT INTO "events" VALUES(29,'2016-01-12 15:37:43.733000','ada','reservation.pending','res-1a2add9d4367abab0d4ce37','Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far','ada','seller.far');
INSERT INTO "events" VALUES(30,'2016-01-12 15:37:43.733000','ada','reservation.pending','res-1a2add9d435efd51d5bea4a','Claiming local.pool, seller.far','ada',NULL);
INSERT INTO "events" VALUES(31,'2016-01-12 15:37:43.755000','system','reservation.held','res-1a2add9d4367abab0d4ce37','cpu 1, memory 2Gi, pods 6 of seller.far, held until 2026-12-25T15:42:43Z','ada','seller.far');
INSERT INTO "events" VALUES(32,'2016-01-12 15:37:43.764000','system','reservation.held','res-1a2add9d435efd51d5bea4a','Its 2 items are Held','ada',NULL);
INSERT INTO "events" VALUES(33,'2016-01-12 15:37:43.769000','ada','contract.signed','con-1a2add9d45ad8c0059190fb','cpu 4, memory 32Gi, pods 110 of local.shrunk at an unknown price, with no end','ada','local.shrunk');
INSERT INTO "events" VALUES(34,'2016-01-12 15:37:43.769000','ada','reservation.purchased','res-1a2add9d45a56057f2a69a1','cpu 4, memory 32Gi, pods 110 of local.shrunk, as con-1a2add9d45ad8c0059190fb','ada','local.shrunk');
INSERT INTO "events" VALUES(35,'2016-01-12 15:37:43.813000','admin','flavor.updated','shrunk','Offers cpu 2, memory 32Gi, pods 110. That is short of what is in use by cpu 2: selling stops and its contracts are flagged',NULL,'local.shrunk');
INSERT INTO "events" VALUES(36,'2016-01-12 15:37:43.828000','ada','reservation.pending','res-1a2add9d494361e07991222','Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far','ada','seller.far');
INSERT INTO "events" VALUES(37,'2016-01-12 15:37:43.840000','system','reservation.pending','res-1a2add9d494361e07991222','Asking seller to purchase cpu 1, memory 2Gi, pods 6 of seller.far','ada','seller.far');
INSERT INTO "events" VALUES(38,'2016-01-12 15:37:43.853000','system','contract.signed','con-1a2add9d49a8f6c91a07404','cpu 1, memory 2Gi, pods 6 of seller.far at 43.75 USD per month, with no end','ada','seller.far');
INSERT INTO "events" VALUES(39,'2016-01-12 15:37:43.853000','system','reservation.purchased','res-1a2add9d494361e07991222','cpu 1, memory 2Gi, pods 6 of seller.far, as con-1a2add9d49a8f6c91a07404','ada','seller.far');
INSERT INTO "events" VALUES(40,'2016-01-12 15:37:43.860000','ada','allocation.requested','alloc-b5648845e37806b37f08894','cpu 1, memory 2Gi, pods 6 of con-1a2add9d49a8f6c91a07404','ada',NULL);
INSERT INTO "events" VALUES(41,'2016-01-12 15:37:43.916000','system','discovery.changed','dis-1a2add9cf558e4e73dcb1ed','2 candidates match.','admin',NULL);
INSERT INTO "events" VALUES(42,'2016-01-12 15:37:44.125000','system','allocation.failed','alloc-b5648845e37806b37f08894','The seller seller refused: seller has no cluster to hand over: its operator has never run. Retry once `broker operator` runs there.','ada',NULL);
INSERT INTO "events" VALUES(43,'2016-01-12 15:37:44.159000','ada','contract.signed','con-1a2add9d5e254285f3fc3af','instances 1 of local.cache at an unknown price, with no end','ada','local.cache');
INSERT INTO "events" VALUES(44,'2016-01-12 15:37:44.159000','ada','reservation.purchased','res-1a2add9d5dfaec79c91968d','instances 1 of local.cache, as con-1a2add9d5e254285f3fc3af','ada','local.cache');
INSERT INTO "events" VALUES(45,'2016-01-12 15:37:44.171000','ada','allocation.requested','alloc-b5bdc594f71170d671de92e','instances 1 of con-1a2add9d5e254285f3fc3af','ada',NULL);
INSERT INTO "events" VALUES(46,'2016-01-12 15:37:44.373000','ada','handover.requested','con-1a2add9d5e254285f3fc3af','instances 1, as broker-con-1a2add9d5e254285f3fc3af','ada',NULL);
INSERT INTO "events" VALUES(47,'2016-01-12 15:37:44.400000','system','allocation.provisioning','alloc-b5bdc594f71170d671de92e','Waiting for the seller''s operator','ada',NULL);
INSERT INTO "events" VALUES(48,'2016-01-12 15:37:44.457000','ada','solver.discovering','sol-1a2add9d70a934e2dc08759','Waiting for the peers to say what they offer.','ada',NULL);
INSERT INTO "events" VALUES(49,'2016-01-12 15:37:44.514000','ada','discovery.created','dis-1a2add9d70a934e2dc08759','2 candidates match.','ada',NULL);
INSERT INTO "events" VALUES(50,'2016-01-12 15:37:44.522000','system','solver.reserving','sol-1a2add9d70a934e2dc08759','2 candidates match. It has its place in the line.','ada',NULL);
INSERT INTO "events" VALUES(51,'2016-01-12 15:37:44.691000','ada','reservation.pending','res-1a2add9d70a6ca4bdb02011','Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far','ada','seller.far');
INSERT INTO "events" VALUES(52,'2016-01-12 15:37:44.720000','system','reservation.pending','res-1a2add9d70a6ca4bdb02011','Asking seller to purchase cpu 1, memory 2Gi, pods 6 of seller.far','ada','seller.far');
INSERT INTO "events" VALUES(53,'2016-01-12 15:37:44.746000','system','contract.signed','con-1a2add9d7ff3c92d8bac309','cpu 1, memory 2Gi, pods 6 of seller.far at 43.75 USD per month, until 2027-01-24T15:37:44Z','ada','seller.far');
INSERT INTO "events" VALUES(54,'2016-01-12 15:37:44.746000','system','reservation.purchased','res-1a2add9d70a6ca4bdb02011','cpu 1, memory 2Gi, pods 6 of seller.far, as con-1a2add9d7ff3c92d8bac309','ada','seller.far');
INSERT INTO "events" VALUES(55,'2016-01-12 15:37:44.752000','system','solver.solved','sol-1a2add9d70a934e2dc08759','Bought cpu 1, memory 2Gi, pods 6 as con-1a2add9d7ff3c92d8bac309. Turn establishPeering on to have it handed over.','ada',NULL);
INSERT INTO "events" VALUES(56,'2016-01-12 15:37:44.813000','ada','solver.discovering','sol-1a2add9d86e957e0e8e667d','Waiting for the peers to say what they offer.','ada',NULL);
INSERT INTO "events" VALUES(57,'2016-01-12 15:37:44.868000','ada','discovery.created','dis-1a2add9d86e957e0e8e667d','No candidate matches. The nearest is local.pool (cpu: asked 1000, free 28500m).','ada',NULL);
INSERT INTO "events" VALUES(58,'2016-01-12 15:37:44.871000','system','solver.reserving','sol-1a2add9d86e957e0e8e667d','No candidate matches. The nearest is local.pool (cpu: asked 1000, free 28500m). It has its place in the line.','ada',NULL);
INSERT INTO "events" VALUES(59,'2016-01-12 15:37:45.028000','system','solver.waiting','sol-1a2add9d86e957e0e8e667d','No candidate matches. The nearest is local.pool (cpu: asked 1000, free 28500m).','ada',NULL);
INSERT INTO "events" VALUES(60,'2016-01-12 15:37:45.043000','admin','token.created','oslo','Created with the role peer',NULL,NULL);
INSERT INTO "events" VALUES(61,'2016-01-12 15:37:45.048000','peer:oslo','sale.held','tx-f820a51c7d5a9ccf1f8ca40571e614a2','cpu 1, memory 4Gi, pods 3 of pool, held until 2026-12-25T15:42:45Z','peer:oslo','local.pool');
INSERT INTO "events" VALUES(62,'2016-01-12 15:37:45.054000','peer:oslo','sale.held','tx-1d373022a3f5cf49553db9fcae89df3e','cpu 1, memory 4Gi, pods 3 of pool, held until 2026-12-25T15:42:45Z','peer:oslo','local.pool');
INSERT INTO "events" VALUES(63,'2016-01-12 15:37:45.059000','peer:oslo','contract.signed','con-1a2add9d95e275cd5750ff1','cpu 1, memory 4Gi, pods 3 of local.pool at 0.10 EUR per hour, until 2027-12-25T15:37:45Z','peer:oslo','local.pool');
INSERT INTO "events" VALUES(64,'2016-01-12 15:37:45.063000','ada','reservation.pending','res-1a2add9d967d169e65d5fa2','Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far','ada','seller.far');
INSERT INTO "events" VALUES(65,'2016-01-12 15:37:45.074000','system','reservation.unanswered','res-1a2add9d967d169e65d5fa2','The outcome of the reserve at seller is unknown: the connection was lost before the answer. It is asked again.','ada','seller.far');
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
INSERT INTO "flavors" VALUES('local.pool','local','pool','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110,"gpu":2},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{"zone":"a"},"forSale":true}','2016-01-12 15:37:42.358000','K8Slice','amd64',NULL,NULL,NULL,'
["zone", "a"]
',NULL,1.0e+200,'EUR',3.2,2.90909090909090908838e-02,0.0001,2.32830643653869641808e-11,2.90909090909090908838e-02,3.2,1.6,'declared',1,1,1,1,1,1,1,1,1,1,1,1);
INSERT INTO "flavors" VALUES('local.shrunk','local','shrunk','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"2","memory":"32Gi","pods":110},"minimum":{},"step":{},"labels":{},"forSale":true}','2016-01-12 15:37:43.813000','K8Slice','amd64',NULL,NULL,NULL,'',NULL,1.0e+200,NULL,1.0e+200,1.0e+200,1.0e+100,1.0e+100,1.0e+100,1.0e+100,1.0e+100,'declared',1,1,1,1,1,1,1,1,1,1,1,1);
INSERT INTO "flavors" VALUES('local.cache','local','cache','{"type":"Service","capacity":{"instances":3},"minimum":{},"step":{},"labels":{},"service":{"name":"cache","description":"","category":"","tags":[],"configurationSchema":{"type":"object","properties":{"password":{"type":"string"},"user":{"type":"string"}},"required":["password","user"],"additionalProperties":false}},"forSale":true}','2016-01-12 15:37:42.397000','Service',NULL,NULL,NULL,NULL,'',NULL,1.0e+200,NULL,1.0e+200,1.0e+200,1.0e+100,1.0e+100,1.0e+100,1.0e+100,1.0e+100,'test',1,1,1,1,1,1,1,1,1,1,1,1);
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
INSERT INTO "handovers" VALUES('con-1a2add9d5e254285f3fc3af','ada','Waiting for the seller''s operator',NULL,'[]',NULL,NULL,NULL,NULL,'2016-01-12 15:37:44.373000',NULL,'2016-01-12 15:37:44.373000','2016-01-12 15:37:44.373000',NULL,'Provisioning',NULL,'{}',NULL,NULL);
CREATE TABLE heartbeats (
	id TEXT NOT NULL, 
	at DATETIME NOT NULL, 
	CONSTRAINT heartbeats_pk PRIMARY KEY (id)
);
INSERT INTO "heartbeats" VALUES('operator','2016-01-12 15:37:44.153000');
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
INSERT INTO "holds" VALUES('hold-1a2add9cf6a1c3a3ca0a47e','local.pool','ada','sold',NULL,NULL,2000,8589934592,6,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2add9cf71a840dc094203','local.pool','ada','held','2016-01-12 15:42:42.512000',NULL,500,68719476736,55,0,1,0);
INSERT INTO "holds" VALUES('hold-1a2add9cf780944767e872d','local.pool','ada','returned',NULL,'2016-01-12 15:37:42.531000',1000,4294967296,3,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2add9cf8ba73d64bbd89b','local.pool','ada','expired',NULL,'2016-01-12 15:37:43.550000',1000,4294967296,3,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2add9d3ff56fdebae844b','seller.far','ada','sold',NULL,NULL,1000,2147483648,6,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2add9d43669241e7a84a3','local.pool','ada','held','2016-01-12 15:42:43.733000',NULL,1000,4294967296,3,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2add9d436689bdba6578e','seller.far','ada','held','2016-01-12 15:42:43.755000',NULL,1000,2147483648,6,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2add9d45a0639744024e3','local.shrunk','ada','sold',NULL,NULL,4000,34359738368,110,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2add9d4940446d25176be','seller.far','ada','sold',NULL,NULL,1000,2147483648,6,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2add9d5e25e5d1a1de4a8','local.cache','ada','sold',NULL,NULL,0,0,0,0,0,1);
INSERT INTO "holds" VALUES('hold-1a2add9d7f431e7666796da','seller.far','ada','sold',NULL,NULL,1000,2147483648,6,0,0,0);
INSERT INTO "holds" VALUES('tx-f820a51c7d5a9ccf1f8ca40571e614a2','local.pool','peer:oslo','held','2016-01-12 15:42:45.048000',NULL,1000,4294967296,3,0,0,0);
INSERT INTO "holds" VALUES('tx-1d373022a3f5cf49553db9fcae89df3e','local.pool','peer:oslo','sold',NULL,NULL,1000,4294967296,3,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2add9d9677f15c68f1556','seller.far','ada','held',NULL,NULL,1000,2147483648,6,0,0,0);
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
INSERT INTO "peers" VALUES('seller','http://127.0.0.1:44903','gAAAAABrLo3GiihK6JrMBL88jVZHQJFzltew7pUVblem92iOnW8SA-QOTuSkt53D8xY4fPRKVC6mYgNqfhtoYymfuDJS_Hm5WNZ2UjlWXn2ZhWEhOiQrzi4OJDb7ZgPzGpG-heHhJEDZ',NULL,0,'declared','2016-01-12 15:37:42.253000','seller',1,'ok','1 flavor',14.3,'2016-01-12 15:37:45.172000','2016-01-12 15:37:45.172000','"16385fba05ce1298db09a5e8d51e437c"',1,'2026-12-25T15:37:10.011000+00:00');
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
INSERT INTO "pools" VALUES('local.pool','[3000, 12884901888, 9, 0, 0, 0]',3,1,10,'2016-01-12 15:37:42.358000',32000,137438953472,110,0,2,0,5500,90194313216,70,0,1,0,0,0,0,0,0,0,0,0,0,0,0,0);
INSERT INTO "pools" VALUES('local.shrunk','[4000, 34359738368, 110, 0, 0, 0]',0,1,3,'2016-01-12 15:37:43.813000',2000,34359738368,110,0,0,0,4000,34359738368,110,0,0,0,2000,0,0,0,0,0,0,0,0,0,0,0);
INSERT INTO "pools" VALUES('local.cache','[0, 0, 0, 0, 0, 1]',0,1,2,'2016-01-12 15:37:42.397000',0,0,0,0,0,3,0,0,0,0,0,1,0,0,0,0,0,0,0,0,0,0,0,0);
INSERT INTO "pools" VALUES('seller.far','[3000, 6442450944, 18, 0, 0, 0]',2,1,6,'2016-01-12 15:37:42.459000',16000,34359738368,110,0,0,0,5000,10737418240,30,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0);
CREATE TABLE receipts (
	id TEXT NOT NULL, 
	fingerprint TEXT, 
	result TEXT, 
	refusal TEXT, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT receipts_pk PRIMARY KEY (id)
);
INSERT INTO "receipts" VALUES('1f2559df1c71c8b16b0c2fd05f9c9dcf','672cdde22387db05dc155a5950e9bdbe','gAAAAABrLo3GxmtZOONO_WuL9NCGQK6xMnZ2Ezlohc4evmq1nx-gDhFtxt_B87FLTblGDhpKsEPKDz8ZHMCVrxxMHkgpDwMpyge9AHuC3tNdTLsoBrf6jdTXvz9PUk6E9cXt0j8xNnBn',NULL,'2016-01-12 15:37:42.495000');
INSERT INTO "receipts" VALUES('5bb61de521d445418cee2cebf2e495f9','dfb99d2ecb67524417a40068d61742db','res-1a2add9cf6a508d7ed71b0d',NULL,'2016-01-12 15:37:42.506000');
INSERT INTO "receipts" VALUES('cb969e66edb045055c35c43dce52e888','071a75c77d80969c7d1aa863b2dee369',NULL,'{"code":"candidate-unavailable","detail":"local.shrunk cannot give this (cpu: asked 4, free 0; memory: asked 32Gi, free 0; pods: asked 110, free 0). Ask for less, or choose another.","candidate":"local.shrunk","shortfall":[{"constraint":"cpu","asked":"4","free":"0"},{"constraint":"memory","asked":"32Gi","free":"0"},{"constraint":"pods","asked":110,"free":0}]}','2016-01-12 15:37:43.780000');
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
INSERT INTO "reservations" VALUES('res-1a2add9cf6a508d7ed71b0d','ada','Purchased',NULL,NULL,NULL,NULL,'[2000, 0, 0, 0, 0, 0]',300,1,0,0,NULL,NULL,NULL,'local.pool','pool','hold-1a2add9cf6a1c3a3ca0a47e','[2000, 8589934592, 6, 0, 0, 0]','{"amount":"0.20","currency":"EUR","period":"hour"}','0.20',NULL,'con-1a2add9cf6b90f68f4cbcda',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,'2016-01-12 15:37:42.506000','2016-01-12 15:37:42.506000',NULL);
INSERT INTO "reservations" VALUES('res-1a2add9cf71959863a04971','ada','Held',NULL,NULL,NULL,NULL,'[500, 0, 0, 0, 1, 0]',300,0,2592000,1,NULL,NULL,NULL,'local.pool','pool','hold-1a2add9cf71a840dc094203','[500, 68719476736, 55, 0, 1, 0]','{"amount":"1.60","currency":"EUR","period":"hour"}','1.60','2016-01-12 15:42:42.512000',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'2016-01-12 15:42:42.512000','2016-01-12 15:37:42.512000','2016-01-12 15:37:42.512000',NULL);
INSERT INTO "reservations" VALUES('res-1a2add9cf78ce895035f444','ada','Released',NULL,NULL,NULL,NULL,'[1000, 0, 0, 0, 0, 0]',300,1,2592000,1,NULL,NULL,NULL,'local.pool','pool','hold-1a2add9cf780944767e872d','[1000, 4294967296, 3, 0, 0, 0]','{"amount":"0.10","currency":"EUR","period":"hour"}','0.10','2016-02-11 15:37:42.519000','con-1a2add9cf789a3c00325614',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,'2016-01-12 15:37:42.519000','2016-01-12 15:37:42.531000','2016-01-12 15:37:42.531000');
INSERT INTO "reservations" VALUES('res-1a2add9cf8b00e974a3c9b7','ada','Expired',NULL,NULL,NULL,NULL,'[1000, 0, 0, 0, 0, 0]',1,0,2592000,1,NULL,NULL,NULL,'local.pool','pool','hold-1a2add9cf8ba73d64bbd89b','[1000, 4294967296, 3, 0, 0, 0]','{"amount":"0.10","currency":"EUR","period":"hour"}','0.10','2016-01-12 15:37:43.539000',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,'2016-01-12 15:37:42.539000','2016-01-12 15:37:43.658000','2016-01-12 15:37:43.658000');
INSERT INTO "reservations" VALUES('res-1a2add9d3ff34f0df17794b','ada','Purchased',NULL,NULL,NULL,NULL,'[1000, 0, 0, 0, 0, 0]',300,1,3600,0,NULL,NULL,NULL,'seller.far','far','hold-1a2add9d3ff56fdebae844b','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}','0.055137','2016-01-12 16:37:43.718000','con-1a2add9d40db26d40b49f46','tx-5e0c3755a01d643b47e2c33f45341f50',NULL,0,'3ebee70721598ab1',NULL,NULL,'{"cpu":"64","holds":20}',NULL,'2016-01-12 16:37:43.718000','2016-01-12 15:37:43.679000','2016-01-12 15:37:43.727000',NULL);
INSERT INTO "reservations" VALUES('res-1a2add9d435cebd9b00a0ab','ada','Held',NULL,NULL,'res-1a2add9d435efd51d5bea4a',NULL,'[1000, 0, 0, 0, 0, 0]',300,0,2592000,1,NULL,NULL,NULL,'local.pool','pool','hold-1a2add9d43669241e7a84a3','[1000, 4294967296, 3, 0, 0, 0]','{"amount":"0.10","currency":"EUR","period":"hour"}','0.10','2016-01-12 15:42:43.733000',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'2016-01-12 15:42:43.733000','2016-01-12 15:37:43.733000','2016-01-12 15:37:43.733000',NULL);
INSERT INTO "reservations" VALUES('res-1a2add9d4367abab0d4ce37','ada','Held',NULL,NULL,'res-1a2add9d435efd51d5bea4a',NULL,'[1000, 0, 0, 0, 0, 0]',300,0,2592000,1,NULL,NULL,NULL,'seller.far','far','hold-1a2add9d436689bdba6578e','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}','0.055137','2016-01-12 15:42:43.755000',NULL,'tx-ac42980cd6cbe7ebd7d6f2046a4a8299',NULL,0,'cbc5516e818bb556',NULL,NULL,'{"cpu":"64","holds":20}',NULL,'2016-01-12 15:42:43.755000','2016-01-12 15:37:43.733000','2016-01-12 15:37:43.755000',NULL);
INSERT INTO "reservations" VALUES('res-1a2add9d435efd51d5bea4a','ada','Held',NULL,'["res-1a2add9d435cebd9b00a0ab","res-1a2add9d4367abab0d4ce37"]',NULL,NULL,'[0, 0, 0, 0, 0, 0]',300,0,2592000,1,NULL,NULL,NULL,'','','','[2000, 6442450944, 9, 0, 0, 0]',NULL,'0.155137','2016-01-12 15:42:43.733000',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,'2016-01-12 15:37:43.733000','2016-01-12 15:37:43.764000',NULL);
INSERT INTO "reservations" VALUES('res-1a2add9d45a56057f2a69a1','ada','Purchased',NULL,NULL,NULL,NULL,'[0, 0, 0, 0, 0, 0]',300,1,0,0,NULL,NULL,NULL,'local.shrunk','shrunk','hold-1a2add9d45a0639744024e3','[4000, 34359738368, 110, 0, 0, 0]',NULL,NULL,NULL,'con-1a2add9d45ad8c0059190fb',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,'2016-01-12 15:37:43.769000','2016-01-12 15:37:43.769000',NULL);
INSERT INTO "reservations" VALUES('res-1a2add9d494361e07991222','ada','Purchased',NULL,NULL,NULL,NULL,'[1000, 0, 0, 0, 0, 0]',300,1,0,0,NULL,NULL,NULL,'seller.far','far','hold-1a2add9d4940446d25176be','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}','0.055137',NULL,'con-1a2add9d49a8f6c91a07404','tx-38d884c0d56996badb2014233f639ca0',NULL,0,'cebf78d17a53721b',NULL,NULL,'{"cpu":"64","holds":20}',NULL,NULL,'2016-01-12 15:37:43.828000','2016-01-12 15:37:43.853000',NULL);
INSERT INTO "reservations" VALUES('res-1a2add9d5dfaec79c91968d','ada','Purchased',NULL,NULL,NULL,NULL,'[0, 0, 0, 0, 0, 0]',300,1,0,0,NULL,'gAAAAABrLo3IvDSbuMY0fcyHT1WmGY36zZXi_Y6J8mDvEU3m0Fs-WWXI6W_3BnYP-B11GOaKFXekROOgg34LcMKQNqA96op9A7LdhjQvv-KTLeBprlFW-KolIDY2Wb15TFGaUsts7Ikk-H7n2_rYLX-U36rJLX8kxjnDyOUiWyVOOhnNiDTK1SA=',NULL,'local.cache','cache','hold-1a2add9d5e25e5d1a1de4a8','[0, 0, 0, 0, 0, 1]',NULL,NULL,NULL,'con-1a2add9d5e254285f3fc3af',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,'2016-01-12 15:37:44.159000','2016-01-12 15:37:44.159000',NULL);
INSERT INTO "reservations" VALUES('res-1a2add9d70a6ca4bdb02011','ada','Purchased',NULL,NULL,NULL,'dis-1a2add9d70a934e2dc08759','[1000, 0, 0, 0, 0, 0]',300,1,2592000,1,NULL,NULL,'sol-1a2add9d70a934e2dc08759','seller.far','far','hold-1a2add9d7f431e7666796da','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}','0.055137','2016-02-11 15:37:44.740000','con-1a2add9d7ff3c92d8bac309','tx-bbe89bd33ed977a3594b3e2fb5164075',NULL,0,'2f5b0e45ed982e6c',NULL,NULL,'{"cpu":"64","holds":20}',NULL,'2016-02-11 13:37:44.740000','2016-01-12 15:37:44.691000','2016-01-12 15:37:44.746000',NULL);
INSERT INTO "reservations" VALUES('res-1a2add9d967d169e65d5fa2','ada','Pending',NULL,NULL,NULL,NULL,'[1000, 0, 0, 0, 0, 0]',300,0,2592000,1,NULL,NULL,NULL,'seller.far','far','hold-1a2add9d9677f15c68f1556','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}','0.055137',NULL,NULL,NULL,'reserve',1,'3182e268b1838d72',NULL,NULL,'{"cpu":"64","holds":20}','{"code":"peer-unreachable","detail":"The outcome of the reserve at seller is unknown: the connection was lost before the answer. It is asked again.","peer":"seller"}','2016-01-12 15:37:45.324000','2016-01-12 15:37:45.063000','2016-01-12 15:37:45.063000',NULL);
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
INSERT INTO "sales" VALUES('tx-f820a51c7d5a9ccf1f8ca40571e614a2','peer:oslo','{"ID":"oslo","IP":"","domain":""}','local.pool','pool','{"amount":"0.10","currency":"EUR","period":"hour"}',31536000,NULL,'con-1a2add9d95921beb9010d55','2016-01-12 15:37:45.048000');
INSERT INTO "sales" VALUES('tx-1d373022a3f5cf49553db9fcae89df3e','peer:oslo','{"ID":"oslo","IP":"","domain":""}','local.pool','pool','{"amount":"0.10","currency":"EUR","period":"hour"}',31536000,NULL,'con-1a2add9d95e275cd5750ff1','2016-01-12 15:37:45.054000');
CREATE TABLE sessions (
	id TEXT NOT NULL, 
	token_hash TEXT NOT NULL, 
	is_link BOOLEAN NOT NULL, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT sessions_pk PRIMARY KEY (id)
);
INSERT INTO "sessions" VALUES('de1b4fbe5b75446f4a0284458075301d10f354f45a9b8ccd38630f3906df95df','c6629755174fd1581446abd35f2d7805ddbfde5cc45eacce8e7bbf4352e354d8',0,'2016-01-13 03:37:42.423000');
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
INSERT INTO "solvers" VALUES('sol-1a2add9d70a934e2dc08759','ada',NULL,'{"selector":{"type":"K8Slice","cpu":"1","sort":"cost"},"findCandidate":true,"reserveAndBuy":true,"establishPeering":false}',NULL,'Solved','Purchased','Bought cpu 1, memory 2Gi, pods 6 as con-1a2add9d7ff3c92d8bac309. Turn establishPeering on to have it handed over.','dis-1a2add9d70a934e2dc08759','res-1a2add9d70a6ca4bdb02011','res-1a2add9d70a6ca4bdb02011','Purchased','con-1a2add9d7ff3c92d8bac309',NULL,NULL,'2016-01-12 15:37:44.457000','2016-01-12 15:42:44.457000',0,NULL,'2016-01-12 15:37:44.457000','2016-01-12 15:37:44.752000',NULL);
INSERT INTO "solvers" VALUES('sol-1a2add9d86e957e0e8e667d','ada',NULL,'{"selector":{"type":"K8Slice","cpu":"1000","sort":"cost"},"findCandidate":true,"reserveAndBuy":true,"establishPeering":false}',NULL,'Waiting','WaitingForCapacity','No candidate matches. The nearest is local.pool (cpu: asked 1000, free 28500m).','dis-1a2add9d86e957e0e8e667d','res-1a2add9d86ef40e3cdd2704',NULL,NULL,NULL,NULL,NULL,'2016-01-12 15:37:44.813000','2016-01-12 15:42:44.813000',0,NULL,'2016-01-12 15:37:44.813000','2016-01-12 15:37:45.028000',NULL);
CREATE TABLE tokens (
	id TEXT NOT NULL, 
	hash TEXT NOT NULL, 
	role TEXT NOT NULL, 
	node_id TEXT, 
	limits TEXT, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT tokens_pk PRIMARY KEY (id)
);
INSERT INTO "tokens" VALUES('eye','1a1cee1194b71718c99bc40a26fb593cb192bd4648f01e7d82c0d32147008a53','viewer',NULL,NULL,'2016-01-12 15:37:42.419000');
INSERT INTO "tokens" VALUES('ada','a120c1fae3e0e4bceab9c58108ef06151447999030dd12747bba75a5fa9b13f3','user',NULL,'{"cpu":"64","holds":20}','2016-01-12 15:37:42.495000');
INSERT INTO "tokens" VALUES('oslo','d011d5b9ae45a59aa4ffaaf1f3db1b987d24d68aab91adfe834e4917fb781a51','peer','oslo',NULL,'2016-01-12 15:37:45.043000');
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
