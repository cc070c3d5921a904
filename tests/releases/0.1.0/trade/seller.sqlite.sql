BEGIN TRANSACTION;
CREATE TABLE accounts (
	id TEXT NOT NULL, 
	used TEXT NOT NULL, 
	open_holds BIGINT NOT NULL, 
	CONSTRAINT accounts_pk PRIMARY KEY (id)
);
INSERT INTO "accounts" VALUES('peer:buyer','[20000, 107374182400, 275, 0, 0, 0]',4);
INSERT INTO "accounts" VALUES('peer:oslo','[1000, 4294967296, 3, 0, 0, 0]',1);
INSERT INTO "accounts" VALUES('admin','[2000, 34359738368, 110, 0, 0, 0]',0);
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
CREATE TABLE blueprints (
	id TEXT NOT NULL, 
	flavor TEXT NOT NULL, 
	sealed_templates TEXT NOT NULL, 
	CONSTRAINT blueprints_pk PRIMARY KEY (id)
);
CREATE TABLE candidate_solvers (
	id TEXT NOT NULL, 
	candidate TEXT NOT NULL, 
	solver_id TEXT NOT NULL, 
	via TEXT NOT NULL, 
	claimed_at DATETIME, 
	CONSTRAINT candidate_solvers_pk PRIMARY KEY (id)
);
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
INSERT INTO "contracts" VALUES('con-1a2c1979bd7157ee55aae25','sold','Active','peer:buyer','buyer','seller','local.far','far','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}','tx-c14e3bc462d226e79dd24b9b91207fbe','tx-c14e3bc462d226e79dd24b9b91207fbe',NULL,'[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}',NULL,NULL,2592000,'2027-01-28 11:37:48.274000','2027-01-28 10:37:48.274000','2027-01-28 11:37:48.274000',0,NULL,NULL,'2026-12-29 11:37:48.274000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2c1979c3033e9535bb6fb','sold','Active','peer:buyer','buyer','seller','local.far','far','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}','tx-47580123465df40d9a5af81fff491801','tx-47580123465df40d9a5af81fff491801',NULL,'[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}',NULL,NULL,2592000,'2027-01-29 11:37:48.348000','2027-01-29 10:37:48.348000','2027-01-29 11:37:48.348000',0,NULL,NULL,'2026-12-29 11:37:48.348000','2026-12-29 11:37:48.384000',NULL);
INSERT INTO "contracts" VALUES('con-1a2c1979c7696f2c80a7415','sold','Active','peer:buyer','buyer','seller','local.pool','pool','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{},"node":"node-7","forSale":true}','tx-dc4a4137f15cb3a35c37912fbb422eaa','tx-dc4a4137f15cb3a35c37912fbb422eaa',NULL,'[1000, 4294967296, 3, 0, 0, 0]','{"amount":"0.10","currency":"EUR","period":"hour"}','0.10',NULL,2592000,'2027-01-28 11:37:48.417000','2027-01-28 10:37:48.417000','2027-01-28 11:37:48.417000',0,NULL,NULL,'2026-12-29 11:37:48.417000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2c1979cd45ab5e0e2199c','sold','Active','peer:buyer','buyer','seller','local.far','far','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}','tx-849aa5940f1e51749bf6ca62d3f37442','tx-849aa5940f1e51749bf6ca62d3f37442',NULL,'[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}',NULL,NULL,2592000,'2027-01-28 11:37:48.519000','2027-01-28 10:37:48.519000','2027-01-28 11:37:48.519000',0,NULL,NULL,'2026-12-29 11:37:48.519000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2c1979cd4332094b6906c','sold','Active','peer:buyer','buyer','seller','local.pool','pool','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{},"node":"node-7","forSale":true}','tx-bcf0bf2da41b507f2bd356f19fddf482','tx-bcf0bf2da41b507f2bd356f19fddf482',NULL,'[1000, 4294967296, 3, 0, 0, 0]','{"amount":"0.10","currency":"EUR","period":"hour"}','0.10',NULL,2592000,'2027-01-28 11:37:48.519000','2027-01-28 10:37:48.519000','2027-01-28 11:37:48.519000',0,NULL,NULL,'2026-12-29 11:37:48.519000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2c1979d6ec05efedde208','sold','Active','peer:buyer','buyer','seller','local.shrunk','shrunk','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"4","memory":"32Gi","pods":110},"minimum":{},"step":{},"labels":{},"forSale":true}','tx-005ecae1c27ae9ed82de8df7ebdda047','tx-005ecae1c27ae9ed82de8df7ebdda047',NULL,'[3000, 25769803776, 82, 0, 0, 0]',NULL,NULL,NULL,2592000,'2027-01-28 11:37:48.665000','2027-01-28 10:37:48.665000','2027-01-28 11:37:48.665000',0,NULL,NULL,'2026-12-29 11:37:48.665000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2c1979d9b63cb223136aa','sold','Active','peer:buyer','buyer','seller','local.repriced','repriced','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"4","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"1.00","currency":"EUR","period":"hour"},"labels":{},"forSale":true}','tx-d2c6178cbddaa43e1919bb73f0f9b54f','tx-d2c6178cbddaa43e1919bb73f0f9b54f',NULL,'[3000, 25769803776, 82, 0, 0, 0]','{"amount":"1.50","currency":"EUR","period":"hour"}','1.50',NULL,2592000,'2027-01-29 11:37:48.709000','2027-01-29 10:37:48.709000','2027-01-29 11:37:48.709000',0,NULL,NULL,'2026-12-29 11:37:48.709000','2026-12-29 11:37:48.757000',NULL);
INSERT INTO "contracts" VALUES('con-1a2c1979f5b8c0dbc7b47c7','local','Active','admin','seller','seller','local.full','full','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"2","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"0.03","currency":"EUR","period":"hour"},"labels":{"tier":"spot"},"forSale":true}','hold-1a2c1979f5bf71b97cdbc73','hold-1a2c1979f5bf71b97cdbc73',NULL,'[2000, 34359738368, 110, 0, 0, 0]','{"amount":"0.03","currency":"EUR","period":"hour"}','0.03',NULL,2592000,'2027-01-28 11:37:49.146000','2027-01-28 10:37:49.146000',NULL,0,NULL,NULL,'2026-12-29 11:37:49.146000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2c197a04c6a53b270c785','sold','Active','peer:buyer','buyer','seller','local.pool','pool','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{},"node":"node-7","forSale":true}','tx-585734408393ed8ad829bd91c7bb9dd4','tx-585734408393ed8ad829bd91c7bb9dd4',NULL,'[2000, 4294967296, 5, 0, 0, 0]','{"amount":"0.20","currency":"EUR","period":"hour"}','0.20',NULL,2592000,'2027-01-28 11:37:49.404000','2027-01-28 10:37:49.404000','2027-01-28 11:37:49.404000',1,NULL,NULL,'2026-12-29 11:37:49.404000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2c197a6816afef084a32d','sold','Active','peer:buyer','buyer','seller','local.far','far','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}','tx-6d05ab8338d6a1389f6056e5e789fde8','tx-6d05ab8338d6a1389f6056e5e789fde8',NULL,'[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}',NULL,NULL,2592000,'2027-01-28 11:37:50.993000','2027-01-28 10:37:50.993000','2027-01-28 11:37:50.993000',0,NULL,NULL,'2026-12-29 11:37:50.993000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2c197a6aa5f2ac2afbf1f','sold','Active','peer:buyer','buyer','seller','local.far','far','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}','tx-8e3d9103e922ff40e5b29c2b9b4c7be8','tx-8e3d9103e922ff40e5b29c2b9b4c7be8',NULL,'[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}',NULL,NULL,2592000,'2027-01-28 11:37:51.034000','2027-01-28 10:37:51.034000','2027-01-28 11:37:51.034000',0,NULL,NULL,'2026-12-29 11:37:51.034000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2c197a6fe5c714f257d0f','sold','Active','peer:buyer','buyer','seller','local.pool','pool','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{},"node":"node-7","forSale":true}','tx-153c2fd9e2880d9c129dfe8fcab1e12f','tx-153c2fd9e2880d9c129dfe8fcab1e12f',NULL,'[1000, 4294967296, 3, 0, 0, 0]','{"amount":"0.10","currency":"EUR","period":"hour"}','0.10',NULL,2592000,'2027-01-28 11:37:51.116000','2027-01-28 10:37:51.116000','2027-01-28 11:37:51.116000',0,NULL,NULL,'2026-12-29 11:37:51.116000',NULL,NULL);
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
INSERT INTO "events" VALUES(1,'2026-12-29 11:37:48.089000','admin','flavor.created','pool','Offers cpu 32, memory 128Gi, pods 110',NULL,'local.pool');
INSERT INTO "events" VALUES(2,'2026-12-29 11:37:48.119000','admin','flavor.created','far','Offers cpu 16, memory 32Gi, pods 110',NULL,'local.far');
INSERT INTO "events" VALUES(3,'2026-12-29 11:37:48.130000','admin','token.created','first','Created with the role peer',NULL,NULL);
INSERT INTO "events" VALUES(4,'2026-12-29 11:37:48.135000','admin','token.created','second','Created with the role peer',NULL,NULL);
INSERT INTO "events" VALUES(5,'2026-12-29 11:37:48.147000','admin','token.created','third','Created with the role peer',NULL,NULL);
INSERT INTO "events" VALUES(6,'2026-12-29 11:37:48.246000','peer:buyer','sale.held','tx-c14e3bc462d226e79dd24b9b91207fbe','cpu 1, memory 2Gi, pods 6 of far, held until 2026-12-29T11:42:48Z','peer:buyer','local.far');
INSERT INTO "events" VALUES(7,'2026-12-29 11:37:48.274000','peer:buyer','contract.signed','con-1a2c1979bd7157ee55aae25','cpu 1, memory 2Gi, pods 6 of local.far at 43.75 USD per month, until 2027-01-28T11:37:48Z','peer:buyer','local.far');
INSERT INTO "events" VALUES(8,'2026-12-29 11:37:48.335000','peer:buyer','sale.held','tx-47580123465df40d9a5af81fff491801','cpu 1, memory 2Gi, pods 6 of far, held until 2026-12-29T11:42:48Z','peer:buyer','local.far');
INSERT INTO "events" VALUES(9,'2026-12-29 11:37:48.348000','peer:buyer','contract.signed','con-1a2c1979c3033e9535bb6fb','cpu 1, memory 2Gi, pods 6 of local.far at 43.75 USD per month, until 2027-01-28T11:37:48Z','peer:buyer','local.far');
INSERT INTO "events" VALUES(10,'2026-12-29 11:37:48.384000','peer:buyer','contract.renewed','con-1a2c1979c3033e9535bb6fb','At 43.75 USD per month, until 2027-01-29T11:37:48Z','peer:buyer','local.far');
INSERT INTO "events" VALUES(11,'2026-12-29 11:37:48.405000','peer:buyer','sale.held','tx-dc4a4137f15cb3a35c37912fbb422eaa','cpu 1, memory 4Gi, pods 3 of pool, held until 2026-12-29T11:42:48Z','peer:buyer','local.pool');
INSERT INTO "events" VALUES(12,'2026-12-29 11:37:48.417000','peer:buyer','contract.signed','con-1a2c1979c7696f2c80a7415','cpu 1, memory 4Gi, pods 3 of local.pool at 0.10 EUR per hour, until 2027-01-28T11:37:48Z','peer:buyer','local.pool');
INSERT INTO "events" VALUES(13,'2026-12-29 11:37:48.442000','peer:buyer','sale.held','tx-938c908128514ed09124bced0dc81230','cpu 1, memory 2Gi, pods 6 of far, held until 2026-12-29T12:37:48Z','peer:buyer','local.far');
INSERT INTO "events" VALUES(14,'2026-12-29 11:37:48.452000','peer:buyer','sale.held','tx-95c46601bcc99aca9941628681b5b0cc','cpu 1, memory 4Gi, pods 3 of pool, held until 2026-12-29T12:37:48Z','peer:buyer','local.pool');
INSERT INTO "events" VALUES(15,'2026-12-29 11:37:48.499000','peer:buyer','sale.held','tx-849aa5940f1e51749bf6ca62d3f37442','cpu 1, memory 2Gi, pods 6 of far, held until 2026-12-29T11:42:48Z','peer:buyer','local.far');
INSERT INTO "events" VALUES(16,'2026-12-29 11:37:48.499000','peer:buyer','sale.held','tx-bcf0bf2da41b507f2bd356f19fddf482','cpu 1, memory 4Gi, pods 3 of pool, held until 2026-12-29T11:42:48Z','peer:buyer','local.pool');
INSERT INTO "events" VALUES(17,'2026-12-29 11:37:48.519000','peer:buyer','contract.signed','con-1a2c1979cd45ab5e0e2199c','cpu 1, memory 2Gi, pods 6 of local.far at 43.75 USD per month, until 2027-01-28T11:37:48Z','peer:buyer','local.far');
INSERT INTO "events" VALUES(18,'2026-12-29 11:37:48.519000','peer:buyer','contract.signed','con-1a2c1979cd4332094b6906c','cpu 1, memory 4Gi, pods 3 of local.pool at 0.10 EUR per hour, until 2027-01-28T11:37:48Z','peer:buyer','local.pool');
INSERT INTO "events" VALUES(19,'2026-12-29 11:37:48.555000','admin','token.created','oslo','Created with the role peer',NULL,NULL);
INSERT INTO "events" VALUES(20,'2026-12-29 11:37:48.563000','peer:oslo','sale.held','tx-c7e394394907b1db38a802d57123e19f','cpu 1, memory 4Gi, pods 3 of pool, held until 2026-12-29T11:42:48Z','peer:oslo','local.pool');
INSERT INTO "events" VALUES(21,'2026-12-29 11:37:48.587000','admin','flavor.created','shrunk','Offers cpu 4, memory 32Gi, pods 110',NULL,'local.shrunk');
INSERT INTO "events" VALUES(22,'2026-12-29 11:37:48.594000','admin','flavor.created','repriced','Offers cpu 4, memory 32Gi, pods 110',NULL,'local.repriced');
INSERT INTO "events" VALUES(23,'2026-12-29 11:37:48.654000','peer:buyer','sale.held','tx-005ecae1c27ae9ed82de8df7ebdda047','cpu 3, memory 24Gi, pods 82 of shrunk, held until 2026-12-29T11:42:48Z','peer:buyer','local.shrunk');
INSERT INTO "events" VALUES(24,'2026-12-29 11:37:48.665000','peer:buyer','contract.signed','con-1a2c1979d6ec05efedde208','cpu 3, memory 24Gi, pods 82 of local.shrunk at an unknown price, until 2027-01-28T11:37:48Z','peer:buyer','local.shrunk');
INSERT INTO "events" VALUES(25,'2026-12-29 11:37:48.698000','peer:buyer','sale.held','tx-d2c6178cbddaa43e1919bb73f0f9b54f','cpu 3, memory 24Gi, pods 82 of repriced, held until 2026-12-29T11:42:48Z','peer:buyer','local.repriced');
INSERT INTO "events" VALUES(26,'2026-12-29 11:37:48.709000','peer:buyer','contract.signed','con-1a2c1979d9b63cb223136aa','cpu 3, memory 24Gi, pods 82 of local.repriced at 0.75 EUR per hour, until 2027-01-28T11:37:48Z','peer:buyer','local.repriced');
INSERT INTO "events" VALUES(27,'2026-12-29 11:37:48.738000','admin','flavor.updated','shrunk','Offers cpu 2, memory 32Gi, pods 110. That is short of what is in use by cpu 1: selling stops and its contracts are flagged',NULL,'local.shrunk');
INSERT INTO "events" VALUES(28,'2026-12-29 11:37:48.744000','admin','flavor.updated','repriced','Offers cpu 4, memory 32Gi, pods 110',NULL,'local.repriced');
INSERT INTO "events" VALUES(29,'2026-12-29 11:37:48.757000','peer:buyer','contract.renewed','con-1a2c1979d9b63cb223136aa','At 1.50 EUR per hour, until 2027-01-29T11:37:48Z','peer:buyer','local.repriced');
INSERT INTO "events" VALUES(30,'2026-12-29 11:37:48.938000','admin','flavor.created','deleted','Offers cpu 2, memory 32Gi, pods 110',NULL,'local.deleted');
INSERT INTO "events" VALUES(31,'2026-12-29 11:37:48.945000','admin','flavor.created','full','Offers cpu 2, memory 32Gi, pods 110',NULL,'local.full');
INSERT INTO "events" VALUES(32,'2026-12-29 11:37:48.953000','admin','flavor.created','spot','Offers cpu 2, memory 32Gi, pods 110',NULL,'local.spot');
INSERT INTO "events" VALUES(33,'2026-12-29 11:37:49.140000','admin','flavor.withdrawn','deleted','Withdrawn',NULL,'local.deleted');
INSERT INTO "events" VALUES(34,'2026-12-29 11:37:49.146000','admin','contract.signed','con-1a2c1979f5b8c0dbc7b47c7','cpu 2, memory 32Gi, pods 110 of local.full at 0.03 EUR per hour, until 2027-01-28T11:37:49Z','admin','local.full');
INSERT INTO "events" VALUES(35,'2026-12-29 11:37:49.146000','admin','reservation.purchased','res-1a2c1979f5a702f584ce18c','cpu 2, memory 32Gi, pods 110 of local.full, as con-1a2c1979f5b8c0dbc7b47c7','admin','local.full');
INSERT INTO "events" VALUES(36,'2026-12-29 11:37:49.249000','peer:buyer','sale.held','tx-d5871c61d1b48ebc3e86dd2870e5a8ee','cpu 1, memory 16Gi, pods 55 of spot, held until 2026-12-29T12:37:49Z','peer:buyer','local.spot');
INSERT INTO "events" VALUES(37,'2026-12-29 11:37:49.388000','peer:buyer','sale.held','tx-585734408393ed8ad829bd91c7bb9dd4','cpu 2, memory 4Gi, pods 5 of pool, held until 2026-12-29T11:42:49Z','peer:buyer','local.pool');
INSERT INTO "events" VALUES(38,'2026-12-29 11:37:49.404000','peer:buyer','contract.signed','con-1a2c197a04c6a53b270c785','cpu 2, memory 4Gi, pods 5 of local.pool at 0.20 EUR per hour, until 2027-01-28T11:37:49Z','peer:buyer','local.pool');
INSERT INTO "events" VALUES(39,'2026-12-29 11:37:49.627000','peer:buyer','handover.requested','con-1a2c197a04c6a53b270c785','cpu 2, memory 4Gi, pods 5, as broker-con-1a2c197a04c6a53b270c785','peer:buyer',NULL);
INSERT INTO "events" VALUES(40,'2026-12-29 11:37:50.077000','system','handover.provisioning','con-1a2c197a04c6a53b270c785','Waiting for the seller''s cluster to put the quota in force','peer:buyer',NULL);
INSERT INTO "events" VALUES(41,'2026-12-29 11:37:50.472000','system','handover.ready','con-1a2c197a04c6a53b270c785','The namespace broker-con-1a2c197a04c6a53b270c785 is ready','peer:buyer',NULL);
INSERT INTO "events" VALUES(42,'2026-12-29 11:37:50.977000','peer:buyer','sale.held','tx-6d05ab8338d6a1389f6056e5e789fde8','cpu 1, memory 2Gi, pods 6 of far, held until 2026-12-29T11:42:50Z','peer:buyer','local.far');
INSERT INTO "events" VALUES(43,'2026-12-29 11:37:50.993000','peer:buyer','contract.signed','con-1a2c197a6816afef084a32d','cpu 1, memory 2Gi, pods 6 of local.far at 43.75 USD per month, until 2027-01-28T11:37:50Z','peer:buyer','local.far');
INSERT INTO "events" VALUES(44,'2026-12-29 11:37:51.018000','peer:buyer','sale.held','tx-8e3d9103e922ff40e5b29c2b9b4c7be8','cpu 1, memory 2Gi, pods 6 of far, held until 2026-12-29T11:42:51Z','peer:buyer','local.far');
INSERT INTO "events" VALUES(45,'2026-12-29 11:37:51.034000','peer:buyer','contract.signed','con-1a2c197a6aa5f2ac2afbf1f','cpu 1, memory 2Gi, pods 6 of local.far at 43.75 USD per month, until 2027-01-28T11:37:51Z','peer:buyer','local.far');
INSERT INTO "events" VALUES(46,'2026-12-29 11:37:51.102000','peer:buyer','sale.held','tx-153c2fd9e2880d9c129dfe8fcab1e12f','cpu 1, memory 4Gi, pods 3 of pool, held until 2026-12-29T11:42:51Z','peer:buyer','local.pool');
INSERT INTO "events" VALUES(47,'2026-12-29 11:37:51.116000','peer:buyer','contract.signed','con-1a2c197a6fe5c714f257d0f','cpu 1, memory 4Gi, pods 3 of local.pool at 0.10 EUR per hour, until 2027-01-28T11:37:51Z','peer:buyer','local.pool');
INSERT INTO "events" VALUES(48,'2026-12-29 11:37:51.135000','peer:buyer','sale.held','tx-a0ab1414033275146424a99a6dc3f081','cpu 1, memory 4Gi, pods 3 of pool, held until 2026-12-29T12:37:51Z','peer:buyer','local.pool');
CREATE TABLE facts (
	id TEXT NOT NULL, 
	value TEXT NOT NULL, 
	CONSTRAINT facts_pk PRIMARY KEY (id)
);
INSERT INTO "facts" VALUES('node-id','seller');
INSERT INTO "facts" VALUES('key-check','bf6de9f0d98d7b8cfb4b162997fbc944');
INSERT INTO "facts" VALUES('currency','EUR');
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
INSERT INTO "flavors" VALUES('local.pool','local','pool','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{},"node":"node-7","forSale":true}','2026-12-29 11:37:48.089000','K8Slice','amd64',NULL,NULL,NULL,'',NULL,1.0e+200,'EUR',3.2,2.90909090909090908838e-02,0.0001,2.32830643653869641808e-11,2.90909090909090908838e-02,3.2,3.2,'declared',1,1,1,1,1,1,1,1,1,1,1,1);
INSERT INTO "flavors" VALUES('local.far','local','far','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}','2026-12-29 11:37:48.119000','K8Slice','amd64',NULL,NULL,NULL,'',NULL,1.0e+200,'USD',1.0e+200,1.0e+200,1.0e+100,1.0e+100,1.0e+100,1.0e+100,1.0e+100,'declared',1,1,1,1,1,1,1,1,1,1,1,1);
INSERT INTO "flavors" VALUES('local.shrunk','local','shrunk','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"2","memory":"32Gi","pods":110},"minimum":{},"step":{},"labels":{},"forSale":true}','2026-12-29 11:37:48.738000','K8Slice','amd64',NULL,NULL,NULL,'',NULL,1.0e+200,NULL,1.0e+200,1.0e+200,1.0e+100,1.0e+100,1.0e+100,1.0e+100,1.0e+100,'declared',1,1,1,1,1,1,1,1,1,1,1,1);
INSERT INTO "flavors" VALUES('local.repriced','local','repriced','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"4","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"2.00","currency":"EUR","period":"hour"},"labels":{},"forSale":true}','2026-12-29 11:37:48.744000','K8Slice','amd64',NULL,NULL,NULL,'',NULL,1.0e+200,'EUR',2.0,1.8181818181818180935e-02,0.0005,5.82076609134674072265e-11,1.8181818181818180935e-02,2.0,2.0,'declared',1,1,1,1,1,1,1,1,1,1,1,1);
INSERT INTO "flavors" VALUES('local.full','local','full','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"2","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"0.03","currency":"EUR","period":"hour"},"labels":{"tier":"spot"},"forSale":true}','2026-12-29 11:37:48.945000','K8Slice','amd64',NULL,NULL,NULL,'
["tier", "spot"]
',NULL,1.0e+200,'EUR',0.03,2.72727272727272737878e-04,1.5e-05,8.73114913702011076132e-13,2.72727272727272737878e-04,0.03,0.03,'declared',1,1,1,1,1,1,1,1,1,1,1,1);
INSERT INTO "flavors" VALUES('local.spot','local','spot','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"2","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"0.04","currency":"EUR","period":"hour"},"labels":{"tier":"spot"},"forSale":true}','2026-12-29 11:37:48.953000','K8Slice','amd64',NULL,NULL,NULL,'
["tier", "spot"]
',NULL,1.0e+200,'EUR',0.04,3.63636363636363614364e-04,2.0e-05,1.16415321826934816881e-12,3.63636363636363614364e-04,0.04,0.04,'declared',1,1,1,1,1,1,1,1,1,1,1,1);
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
INSERT INTO "handovers" VALUES('con-1a2c197a04c6a53b270c785','peer:buyer','The namespace broker-con-1a2c197a04c6a53b270c785 is ready',NULL,'[]','gAAAAABrM5uOF7vkTIZpWUJU_m0yatWebuZgjIvEhwjuE1BNnzueVqhUCZ10q6D29FsR8nCxTuygJGooglFubvKFc1ZhqPR6Ow==','gAAAAABrM5uOWPm3mkyT9-YH5TuxZi6ScPrzJTkhwpaPZlId77h9ZtWVyVxyMiOkDHiZz0-BVfi01ZOhoiqEsqzzw7ILAn-SwCCBhqknVBnLcxTT377jTyFWKhqtpRHSR7REco3YBJD3m_0jVSUgEmGH3dPWCRck7OTy1kPVW2vkG8y5nGCBvAVpNnx_vLxLAR9ujJqiZHq_Pqw3hp2PlcZkTbgnFJjsiglItnGtWokp1Xdv08RswWsrOzcZwtNx2rlF6vxHpqCFzm5HWyB5bD2_Z2ayd21GY5bzk604P8aE7AES6sKutOlz9kcKKm4ra6F2psFKMFA1j3Fojsem65piEp2y0h3bQ2AFzSH-fRyJfF9o38pSjbVYYZbpP6hlWIb3xMjnFixLiKvsMbVA7ucokKuLmxk7gbM4TR9WHqGwRamUqlMTF4v4YjMp0fTQFGAHom1jtWFXlhWmDh9aneh6TN8Ct8IXHokkPmE_8onxRuyNesHVxdB_1WJZw4a89Dfo68Rxve7RerDJP21kd1qJtQuout1gHsCCWg-8Q9a2ntX4C40SBhRvxiYeCQx1Qw1MzWRQmFyrC3IEBHADUcNEH4zYkM7Q2D6aBPXSanj-cGIZe3FC8K3odoHkbqPAZZ8zHK1ObK1Q1m-hdrShR8zacQQKh2kURqsiEuir1VuMS1nIy3PV7jW2Y5sCjUI-K3gaD3G71ifzPBoa3i5IgzqAwZkW94e-cL4gjQWd-D72VLa21KPZaMb-MpbPnCoT4LVl0xJD9kJwLK6Qo0SmxOKh2M_0RjydX_G8jhelyv7TQ6dHTmSvVwhZLcd_pmDJYqJ-W6kdBVmhd4FmLc8BzHGcwGlelng2jC_rnkp_zLtidlvNPBazEu6lRBzkOf47lrxpmnpRInihuJsSVCxVZjvShOjpeFyDFPBdD6qWVgS0HkZ3EqDX4j9AJkiQpUlTHC0jh32U-xje4KIp30IMH8negMH02isvFbYkH_ib68EeveKfUILtJOm_mgtOX6xWHkUMRaq9KgSQ-anEnZof7PAcEzNNA_2sp7E1kbzQyIqx5z-1eQ4V209efyFnhzq8NgRVAi4tBHJ9fttFHxT5j4nOtgnHk1XmnF3DZiTnxwre0whP-IRA1TGpPQn8kdkF3z0B9JXRyfG0oaFsYKq9g2tybMF-WIBWO1kTep5OSNx0j0FOJwUs9d4SwVjC4PnZwXAPTjjiGPXF5AKSF3nNITzzHw374AZx00jRPhAhenbBTXH4azJoEeXCwjJZlkK0l4-37vVDY-KamtzOmcRThu6KXgbUuTMcTK0JIMJLiUXUS6giV22EEnuqCe_gRI9ibeIRQdC2drldhJqfJwanZq9517Jlyve6Z0wGnaqkRppaLkVcjsBvIwganc4kvIJfoqTFhFunnBqw5eUPBx39KS18GbRshvymeWn3QCNqSVagB7BXK4_XqyzOrz46tYndrQYZG_BMVlrxLykMOc53nQYRThI2TzzqNKwE6ALdKvP2skJ10Ni2ZqApI0wFG9KyAghudwJtdsOk8UVJXHWLzUtr_Z64ErS4Olxf74ec2LCa3CBXNeKKAxphIPZBUcySEGVAfBVvutIwvncImzYj3Dl_H-HDCFfcEZT_cjvHtf2_UZMrALgu-sNKTFu3BU2veHlxMl1KDoDrTbq6lwqwNmqX16RUInwsOsRIfUWxeHpg1rFchCq9yjCAw_AciiLA9cYTDY28wWhlpNvk_6kGCzuhGMYNHd5Jmxs2BE5_zPEkFDkXqu-zwnJ49BD4hplWvrmKwpiuDjM71FMS_Xycp-RVLDmHCmTYPsuNFXpAgSmi6xb15RhVTndD8265dToOFltl8Az0xqCemXGZaV4oVg8tVorXSuhrMkOJ9Rk7ASBbSCJtAuTQ6xWjMxhRFNc-YkzgAz9D_IlBeqLnGIsD2x8bnRB0Qvb8-3XhO1HiSjnu_nkNRFclCygKXDlycVRMHNLvAjEwQSe20jWGhFiGasyKKRGhZpKMc4gNDUo7Alg-ssqlbijBNm59CQNtWYUi_tTR8vr7vZRRgSu3RDNsF0GMdeCQx0d36r8Eu-IXwiO8CTyoCnABvNRQMHqAdP1V3cukBjDlZ4rr8I-ZXA-kY2ZZDFwKzNL8fW-PJ6fUkpWIXjLm3UEWdfRQvZS9R_J7_KcuPd16E66kGdyjqaLNl2WxopT1lVnjFA0OBa7Sp9lnLCnpRQHra2SR5Kq0f7NZlepO2MF0PXcpSpoZfQKV5lfiUdrXhleyT2W9krCu2eaS5hae1WrcHCH6rOppnpndQaO53P8pbbcbCdbJZ4TsSjW25tmJ2y0g17yuE-UXroGaH2kpxpyMt6jCMF2Vqc_VDbf3MjsVHgXWXZbaICNV8RN8Z4pZakoY1ZneV6suswxDC5LlYy8glrBtff_HP852wHgUtM3uKORmM9ugLJgx84Q-9VmhPcjna8HiWzEnPKHu5cty8Bkt-wFNUmLz4t3L1C-POlf4DVr_PU0ysvVrjCTAOHf_SlrnSs-brmrd3JvardSxgMfVPX0gQySwt-79ulzqsaPCGO5mlFN2l7MFS_riJIdo8dHUbsbVl4bonB-SXBOoWkXtVe3XoSqvO8cAeVfEqAlmLN5gUovGpUvfp3oNHda57ZxmlTwQQIWcr2J2wTk42wEPrcoIPeaLuipWuqtyKTwTEvJ2WPOuGghw3HUPeC-h1v6kayDFeJxXekzbK2xyx739lxmFQ0fwU6Q9ghE8kom4zHUofyHYH_0BnCVAjhSydfUBhAmo0VaOzp_iloDKKyHk0noACFME7BYNxqdAjRPrH2MzQlzAMIh_501TD7V-cvR3z9FRbY4GeFXXflnLNeo0bXqMDSC0X1slTC8lfK9D9Kz-ni6j-w7zZ9-rpXq_eVNVc8_pxxuxunpFYSq2ts7aJ280phNOAN09QyTNpbosjyq0aw0rv0pXI5IR4wc2abfGwrsK5VGGO8cTsKfyjyZYGJ_QUlP1OZLXLVObGFEQyLohjTuN1xFfoqhK_pIFaUMFfzocIZOS5fPxKQPoFG_oCLejbrV9x5tS3rLzdf-oB4WMX-KCyDN-6WejxfjKrVjVIBxi0lq_CF4QFkdsGogGsqGAlw8LbazFOPzFYDKRRors8au7oGgxwfJ-MEEGlNOrgcK2NGrQgP3MYrqqQkJfQK8mwKGjyHFr_PgFzo9Lob4rlKZzNyi7MhUdQj3ImQM7UKoPg6-biTfvXfC785OlycsttRNs18IRCJdVjD2AtNw9CzYf21XiThLY4Shsz7tO7L9t_OmcV_w6Fn7fmklVj4THo1PTQuHP8UOUWxNoX_ivc3pSD4K0ecaN6aID79UZUt0_YT2FKeFB-uf_BglE8_uB-weFSz_gILS1sbSjp-R6ebMm9K1O-7yywz-0ApEUWp5ZVYoiRqpblDkVJByzB0Zi7drbBg7CAwvQ9eT46VLvoMoweR5zakAGFXnXKFGuHzjmHQ_aOeAiYnb9bWEU8nDK5WiXhxa88_C20lagwEepDOWF4fJKBouzf9XpYjExQaZSlcWmRSE75UlSBGHS-moUTKybDdMBDuUH423Rbir-psR_h1lgU9_uuwG30k-GXhYqquSPw5C-DAqAUE6vRHA0RpgXajgap4HnE38Hfwsui78lnrsLUoO3nSpeFrUT9me67QXBFX-4lMQCaX5acbYJzApNaOaFjsdfF-rUydKEFX8w779lq7GyB1YTmt9VyqgzWQIk8OR5v31wPmxfvqmigxgF36OTVCeTafuwpoZ51LBQRgG-f0XUK46l1a5cn3qIK_ldfEeQ5x9ffwESD7enrgu8hvxqsgTMOmBsJ30VDT9Z2rurU7-vr84o4cy_StwhVBJ5GQlNCgY0OUsgk-RUo8oiGgJJkWJcLm_8KJX-LcXmD_uDH0g049d36Ld8cNah99qn4IiYNLQ93VxWNxVDb6d1tEmU-PgYgYLEXP6KS0w-FVlKj3JobSccfIMuyV5LzIX5zI1RZbk5YwOUA712vm_P-4abw2Vgwpb-E78m_u9amULZ-4grtAvAfTipsaDYtyhpvc_iY-CUo_5NPWpwsUkBcRCUg9g1xLZr0UzvFmR7552HYdwHP65OWWqAcVnowZEqm9HAJ5YQF7bBs1vo8ZYI27x34Ua4uJuCJbB2GsFx2JOOrNzrnHT6qufr5gOO98TnC2LYsd-cZp3MkM_fegreq14qzZD5FzMCVI0-7M7ALYH71yKwMfrV5fMdInkgHcqzTFjEQl-1F_pH5gNhiOpgegB7GA9NXeftvjzD_GrtTE_291wa0QX7KR4EtZn1aRd1eQQgpoUcWrKrFUlLSX-aE_f-V-f-qBu0rI4W3wA6gO5q4LEREhRRR0Q0rDEMi1sDAWEGR6ger2Xli1sxm6gdAmdgrjYXX8sGWCbKUhZMJaip38S9cg2QxIiJ2RLUwBcCQIhOBVc1SWpZ5a5zMk-CefJLBn9dmdWZLPtRAKPv1jq4kLK4brMMJpE8AmEogzssNNjbO9GHg9RkmIqHpb4XuGBHO35eqAokVU5imVEB6gdwqNV5c3wmysvNnyhwT5UY3skxNF9Qs85tstRTx8JuqpqtXLQr0fh5OsrTfj1TNcE5OjbVW3Q0cyhA6F4AYrKUAN6bFKpYGSAlaesdvF1kjFE_uT-zdGw69-TA5yRpYrYkqaFHT-JbSSCWMHVnUQntWKrrfyQMnV0f_jzYFDpDlcuNryG8MS-q3V4EMWrj-ZQvPFeapIsWRqe0J1raNJLtsQkr-I24DoTbUsT7wX335bL9h3JR0xqHLNjyRKrpMaaepmyxtQ-qzF48lRxNn0oznofHg4ir3E2fbhu7SN-mWYD3nSgKs6yjwWYdzd6b3vXuWXC53sTGJeynwQYNHpT_Z2mK-NZGae-Fw7Ky77Uk640-Xhi1oc1HkncsFRg2pjj_lmo1CTIHjXgwXs1FNK44-E7nBXDtQUS2erPherwvMb8-l9DjBNEmNCQZn-4vWatWN1KP7_7n2tfxyfTZelwNb9GHPtkZ3Xvlvy_O5yCwLthoOvxCEdeuAzICvoNzaLm2CzukYKp9Bqchjh3Je_tM7NICBonKhhrkLtI53pP9L7izlI5Y6tr-v8cMGIR9EsuYsoXzJnB8pXSw6qBoHQ1btQ8PSzpMHzA2p_Jr_VuHB7LJYj3-6a7VQT5vB5cvwFXrJJVD_C3OAXJRtFZJPLZDvtEhtv9QLUAxea7FlpNxsmvfYpeqL346fr-AFhW27_MoRyMX7i2wYSp85DeOoEv1ouNRqOOuauyANijRhgUNMx6QL9babBZEQMSAQVqanGBqmuGs-ABPTcGzy-amZcfg50XtcOWKQsG4tmEC45g4ND2TY__i1IjLtOOZa-Jg1iqFcwJ8YQdpWcC7-vsTm5lYMQlL3UGNUAJZH3MwQgEJ78iX5WEnraW9h25WXxDv8N7PACdodgogumSFC0UYE65xGSWsXsmJAAgBg-SO8APeTgm6RcT1p2yNd_P9fEdQ7OMGmwu3SkjzH_RUYCwKc6_KtHjSuzxiFDLuMcWtXlu3l7mifT5KA5TyKx_kvKHhBJsI-OD_9R76ZGmHnYe2trIeHgbkPoXxyrnd5Dq_TEdBjmURb2-x9xQJJo98byIRDGzQXEY3D9CQuFkNRucoA8EKLsC0EG5vd-Bo5bfziCvM4evu96OP0CKjLWHEiGmhyVNOU1osgYiNgi9miWwYcdXk6kd3Ed3UwFhXVR4joKAeaZGOSBVPBqREBenX9oAiS4ymoDTBuXKIh1AoVWT4QKxlkABz8o1kAfZ_CoUxG_30SdmJst637-9_xsUn8u4CY6I8UZU9ppdkO_CQJR6zSDsRNJh8anUHc8Xg7-A=','2026-12-29 12:37:50.472000',NULL,'2026-12-29 11:38:20.472000',NULL,'2026-12-29 11:37:49.627000','2026-12-29 11:37:50.472000',NULL,'Ready',NULL,'{"Namespace/broker-con-1a2c197a04c6a53b270c785":"2d9262702d0e055129a6720d9e3b11d4","ResourceQuota/broker-contract":"98b0395efd26620c33e530bf51b4f4ed","ResourceQuota/broker-no-critical-pods":"f23c61e5cd852adb2f59e382340d5794","LimitRange/broker-contract":"44255049ca1071200cdbdd63772ab77a","NetworkPolicy/broker-contract":"85cbcfc17197cb672573bc329a792a4a","ServiceAccount/broker-tenant":"a9230590a770c40a1c196490cb5a09a9","RoleBinding/broker-tenant":"0908a86b58ebe75e211c1f41fb4e26ed"}','ca56ab44150baa5b8cb12384c55bd42f','2026-12-29 12:07:50.464782');
CREATE TABLE heartbeats (
	id TEXT NOT NULL, 
	at DATETIME NOT NULL, 
	CONSTRAINT heartbeats_pk PRIMARY KEY (id)
);
INSERT INTO "heartbeats" VALUES('operator','2026-12-29 11:37:49.369000');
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
INSERT INTO "holds" VALUES('tx-c14e3bc462d226e79dd24b9b91207fbe','local.far','peer:buyer','sold',NULL,NULL,1000,2147483648,6,0,0,0);
INSERT INTO "holds" VALUES('tx-47580123465df40d9a5af81fff491801','local.far','peer:buyer','sold',NULL,NULL,1000,2147483648,6,0,0,0);
INSERT INTO "holds" VALUES('tx-dc4a4137f15cb3a35c37912fbb422eaa','local.pool','peer:buyer','sold',NULL,NULL,1000,4294967296,3,0,0,0);
INSERT INTO "holds" VALUES('tx-938c908128514ed09124bced0dc81230','local.far','peer:buyer','held','2026-12-29 12:37:48.442000',NULL,1000,2147483648,6,0,0,0);
INSERT INTO "holds" VALUES('tx-95c46601bcc99aca9941628681b5b0cc','local.pool','peer:buyer','held','2026-12-29 12:37:48.452000',NULL,1000,4294967296,3,0,0,0);
INSERT INTO "holds" VALUES('tx-849aa5940f1e51749bf6ca62d3f37442','local.far','peer:buyer','sold',NULL,NULL,1000,2147483648,6,0,0,0);
INSERT INTO "holds" VALUES('tx-bcf0bf2da41b507f2bd356f19fddf482','local.pool','peer:buyer','sold',NULL,NULL,1000,4294967296,3,0,0,0);
INSERT INTO "holds" VALUES('tx-c7e394394907b1db38a802d57123e19f','local.pool','peer:oslo','held','2026-12-29 11:42:48.563000',NULL,1000,4294967296,3,0,0,0);
INSERT INTO "holds" VALUES('tx-005ecae1c27ae9ed82de8df7ebdda047','local.shrunk','peer:buyer','sold',NULL,NULL,3000,25769803776,82,0,0,0);
INSERT INTO "holds" VALUES('tx-d2c6178cbddaa43e1919bb73f0f9b54f','local.repriced','peer:buyer','sold',NULL,NULL,3000,25769803776,82,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2c1979f5bf71b97cdbc73','local.full','admin','sold',NULL,NULL,2000,34359738368,110,0,0,0);
INSERT INTO "holds" VALUES('tx-d5871c61d1b48ebc3e86dd2870e5a8ee','local.spot','peer:buyer','held','2026-12-29 12:37:49.249000',NULL,1000,17179869184,55,0,0,0);
INSERT INTO "holds" VALUES('tx-585734408393ed8ad829bd91c7bb9dd4','local.pool','peer:buyer','sold',NULL,NULL,2000,4294967296,5,0,0,0);
INSERT INTO "holds" VALUES('tx-6d05ab8338d6a1389f6056e5e789fde8','local.far','peer:buyer','sold',NULL,NULL,1000,2147483648,6,0,0,0);
INSERT INTO "holds" VALUES('tx-8e3d9103e922ff40e5b29c2b9b4c7be8','local.far','peer:buyer','sold',NULL,NULL,1000,2147483648,6,0,0,0);
INSERT INTO "holds" VALUES('tx-153c2fd9e2880d9c129dfe8fcab1e12f','local.pool','peer:buyer','sold',NULL,NULL,1000,4294967296,3,0,0,0);
INSERT INTO "holds" VALUES('tx-a0ab1414033275146424a99a6dc3f081','local.pool','peer:buyer','held','2026-12-29 12:37:51.135000',NULL,1000,4294967296,3,0,0,0);
CREATE TABLE namespace_limits (
	id TEXT NOT NULL, 
	limits TEXT NOT NULL, 
	CONSTRAINT namespace_limits_pk PRIMARY KEY (id)
);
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
INSERT INTO "pools" VALUES('local.pool','[5000, 17179869184, 14, 0, 0, 0]',3,1,8,'2026-12-29 11:37:48.089000',32000,137438953472,110,0,0,0,8000,30064771072,23,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0);
INSERT INTO "pools" VALUES('local.far','[5000, 10737418240, 30, 0, 0, 0]',1,1,7,'2026-12-29 11:37:48.119000',16000,34359738368,110,0,0,0,6000,12884901888,36,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0);
INSERT INTO "pools" VALUES('local.shrunk','[3000, 25769803776, 82, 0, 0, 0]',0,1,3,'2026-12-29 11:37:48.738000',2000,34359738368,110,0,0,0,3000,25769803776,82,0,0,0,1000,0,0,0,0,0,0,0,0,0,0,0);
INSERT INTO "pools" VALUES('local.repriced','[3000, 25769803776, 82, 0, 0, 0]',0,1,3,'2026-12-29 11:37:48.744000',4000,34359738368,110,0,0,0,3000,25769803776,82,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0);
INSERT INTO "pools" VALUES('local.deleted','[0, 0, 0, 0, 0, 0]',0,0,2,'2026-12-29 11:37:49.140000',0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0);
INSERT INTO "pools" VALUES('local.full','[2000, 34359738368, 110, 0, 0, 0]',0,1,2,'2026-12-29 11:37:48.945000',2000,34359738368,110,0,0,0,2000,34359738368,110,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0);
INSERT INTO "pools" VALUES('local.spot','[0, 0, 0, 0, 0, 0]',1,1,2,'2026-12-29 11:37:48.953000',2000,34359738368,110,0,0,0,1000,17179869184,55,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0);
CREATE TABLE receipts (
	id TEXT NOT NULL, 
	fingerprint TEXT, 
	result TEXT, 
	refusal TEXT, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT receipts_pk PRIMARY KEY (id)
);
INSERT INTO "receipts" VALUES('c14e3bc462d226e79dd24b9b91207fbe','7ba422d7f65484236b04789fef497e91','tx-c14e3bc462d226e79dd24b9b91207fbe',NULL,'2026-12-29 11:37:48.246000');
INSERT INTO "receipts" VALUES('47580123465df40d9a5af81fff491801','7ba422d7f65484236b04789fef497e91','tx-47580123465df40d9a5af81fff491801',NULL,'2026-12-29 11:37:48.335000');
INSERT INTO "receipts" VALUES('dc4a4137f15cb3a35c37912fbb422eaa','cd1a0da0aa9fc34446a81816e2fc02ff','tx-dc4a4137f15cb3a35c37912fbb422eaa',NULL,'2026-12-29 11:37:48.405000');
INSERT INTO "receipts" VALUES('938c908128514ed09124bced0dc81230','bbe6ae07626168f73c9b5f1ca4084886','tx-938c908128514ed09124bced0dc81230',NULL,'2026-12-29 11:37:48.442000');
INSERT INTO "receipts" VALUES('95c46601bcc99aca9941628681b5b0cc','9007e714834167822873a89a9d874d03','tx-95c46601bcc99aca9941628681b5b0cc',NULL,'2026-12-29 11:37:48.452000');
INSERT INTO "receipts" VALUES('849aa5940f1e51749bf6ca62d3f37442','7ba422d7f65484236b04789fef497e91','tx-849aa5940f1e51749bf6ca62d3f37442',NULL,'2026-12-29 11:37:48.499000');
INSERT INTO "receipts" VALUES('bcf0bf2da41b507f2bd356f19fddf482','cd1a0da0aa9fc34446a81816e2fc02ff','tx-bcf0bf2da41b507f2bd356f19fddf482',NULL,'2026-12-29 11:37:48.499000');
INSERT INTO "receipts" VALUES('8922d5f6c0adae690b5a83dac7332490','bbdef62bfa8dfe678b8fd97e25b1ced9','gAAAAABrM5uMSu47s2xzxHFmVfbUaE3289poqPl0_Z-2FdY2kxOUeuX2IPk2TVj78E8Ecy25R-lo3wbm2csh8DX-fEjI1c0gs9aXrgbVH-Qb2W4PHz-lYKHcQCCOCLPF2Yc1m5dQ8u0S',NULL,'2026-12-29 11:37:48.555000');
INSERT INTO "receipts" VALUES('c7e394394907b1db38a802d57123e19f','3a8bfd450022e55bb5e9f558f95542df','tx-c7e394394907b1db38a802d57123e19f',NULL,'2026-12-29 11:37:48.563000');
INSERT INTO "receipts" VALUES('005ecae1c27ae9ed82de8df7ebdda047','a549e2ea82d0e1a851ca478223e85a08','tx-005ecae1c27ae9ed82de8df7ebdda047',NULL,'2026-12-29 11:37:48.654000');
INSERT INTO "receipts" VALUES('d2c6178cbddaa43e1919bb73f0f9b54f','919d9722d8ae439184575790cb76b353','tx-d2c6178cbddaa43e1919bb73f0f9b54f',NULL,'2026-12-29 11:37:48.698000');
INSERT INTO "receipts" VALUES('49d42155c779a206ace6c80eb819e402','3e323c466064885f14f77d06f84e00c6',NULL,'{"code":"not-found","detail":"There is no flavor named ''deleted''."}','2026-12-29 11:37:49.176000');
INSERT INTO "receipts" VALUES('a9960a79a3dc18bb0e127090340a6c97','7ec81a197765d59ed5707ee6b88b6aeb',NULL,'{"code":"candidate-unavailable","detail":"local.full cannot give this (cpu: asked 1, free 0; memory: asked 16Gi, free 0; pods: asked 55, free 0). Ask for less, or choose another.","candidate":"local.full","shortfall":[{"constraint":"cpu","asked":"1","free":"0"},{"constraint":"memory","asked":"16Gi","free":"0"},{"constraint":"pods","asked":55,"free":0}]}','2026-12-29 11:37:49.203000');
INSERT INTO "receipts" VALUES('d5871c61d1b48ebc3e86dd2870e5a8ee','84368ea2571845d49d3d8eb6612bd40f','tx-d5871c61d1b48ebc3e86dd2870e5a8ee',NULL,'2026-12-29 11:37:49.249000');
INSERT INTO "receipts" VALUES('585734408393ed8ad829bd91c7bb9dd4','76f9942776c40f08b44b365e74ead1f0','tx-585734408393ed8ad829bd91c7bb9dd4',NULL,'2026-12-29 11:37:49.388000');
INSERT INTO "receipts" VALUES('6d05ab8338d6a1389f6056e5e789fde8','7ba422d7f65484236b04789fef497e91','tx-6d05ab8338d6a1389f6056e5e789fde8',NULL,'2026-12-29 11:37:50.977000');
INSERT INTO "receipts" VALUES('8e3d9103e922ff40e5b29c2b9b4c7be8','7ba422d7f65484236b04789fef497e91','tx-8e3d9103e922ff40e5b29c2b9b4c7be8',NULL,'2026-12-29 11:37:51.018000');
INSERT INTO "receipts" VALUES('153c2fd9e2880d9c129dfe8fcab1e12f','cd1a0da0aa9fc34446a81816e2fc02ff','tx-153c2fd9e2880d9c129dfe8fcab1e12f',NULL,'2026-12-29 11:37:51.102000');
INSERT INTO "receipts" VALUES('a0ab1414033275146424a99a6dc3f081','9007e714834167822873a89a9d874d03','tx-a0ab1414033275146424a99a6dc3f081',NULL,'2026-12-29 11:37:51.135000');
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
INSERT INTO "reservations" VALUES('res-1a2c1979f5a702f584ce18c','admin','Purchased',NULL,NULL,NULL,NULL,'[0, 0, 0, 0, 0, 0]',300,1,2592000,1,NULL,NULL,NULL,'local.full','full','hold-1a2c1979f5bf71b97cdbc73','[2000, 34359738368, 110, 0, 0, 0]','{"amount":"0.03","currency":"EUR","period":"hour"}','0.03','2027-01-28 11:37:49.146000','con-1a2c1979f5b8c0dbc7b47c7',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'2027-01-28 09:37:49.146000','2026-12-29 11:37:49.146000','2026-12-29 11:37:49.146000',NULL);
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
INSERT INTO "sales" VALUES('tx-c14e3bc462d226e79dd24b9b91207fbe','peer:buyer','{"ID":"buyer","IP":"127.0.0.1:12590","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}','local.far','far','{"amount":"43.75","currency":"USD","period":"month"}',2592000,NULL,'con-1a2c1979bd7157ee55aae25','2026-12-29 11:37:48.246000');
INSERT INTO "sales" VALUES('tx-47580123465df40d9a5af81fff491801','peer:buyer','{"ID":"buyer","IP":"127.0.0.1:12590","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}','local.far','far','{"amount":"43.75","currency":"USD","period":"month"}',2592000,NULL,'con-1a2c1979c3033e9535bb6fb','2026-12-29 11:37:48.335000');
INSERT INTO "sales" VALUES('tx-dc4a4137f15cb3a35c37912fbb422eaa','peer:buyer','{"ID":"buyer","IP":"127.0.0.1:12590","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}','local.pool','pool','{"amount":"0.10","currency":"EUR","period":"hour"}',2592000,NULL,'con-1a2c1979c7696f2c80a7415','2026-12-29 11:37:48.405000');
INSERT INTO "sales" VALUES('tx-938c908128514ed09124bced0dc81230','peer:buyer','{"ID":"buyer","IP":"127.0.0.1:12590","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}','local.far','far','{"amount":"43.75","currency":"USD","period":"month"}',2592000,NULL,'con-1a2c1979c9a09c101e88a0c','2026-12-29 11:37:48.442000');
INSERT INTO "sales" VALUES('tx-95c46601bcc99aca9941628681b5b0cc','peer:buyer','{"ID":"buyer","IP":"127.0.0.1:12590","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}','local.pool','pool','{"amount":"0.10","currency":"EUR","period":"hour"}',2592000,NULL,'con-1a2c1979ca5619d82e92b13','2026-12-29 11:37:48.452000');
INSERT INTO "sales" VALUES('tx-849aa5940f1e51749bf6ca62d3f37442','peer:buyer','{"ID":"buyer","IP":"127.0.0.1:12590","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}','local.far','far','{"amount":"43.75","currency":"USD","period":"month"}',2592000,NULL,'con-1a2c1979cd45ab5e0e2199c','2026-12-29 11:37:48.499000');
INSERT INTO "sales" VALUES('tx-bcf0bf2da41b507f2bd356f19fddf482','peer:buyer','{"ID":"buyer","IP":"127.0.0.1:12590","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}','local.pool','pool','{"amount":"0.10","currency":"EUR","period":"hour"}',2592000,NULL,'con-1a2c1979cd4332094b6906c','2026-12-29 11:37:48.499000');
INSERT INTO "sales" VALUES('tx-c7e394394907b1db38a802d57123e19f','peer:oslo','{"ID":"oslo","IP":"oslo.example:3004","domain":"example","additionalInformation":{"liqoID":"liqo-7"}}','local.pool','pool','{"amount":"0.10","currency":"EUR","period":"hour"}',31536000,NULL,'con-1a2c1979d135252178cbe14','2026-12-29 11:37:48.563000');
INSERT INTO "sales" VALUES('tx-005ecae1c27ae9ed82de8df7ebdda047','peer:buyer','{"ID":"buyer","IP":"127.0.0.1:12590","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}','local.shrunk','shrunk',NULL,2592000,NULL,'con-1a2c1979d6ec05efedde208','2026-12-29 11:37:48.654000');
INSERT INTO "sales" VALUES('tx-d2c6178cbddaa43e1919bb73f0f9b54f','peer:buyer','{"ID":"buyer","IP":"127.0.0.1:12590","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}','local.repriced','repriced','{"amount":"0.75","currency":"EUR","period":"hour"}',2592000,NULL,'con-1a2c1979d9b63cb223136aa','2026-12-29 11:37:48.698000');
INSERT INTO "sales" VALUES('tx-d5871c61d1b48ebc3e86dd2870e5a8ee','peer:buyer','{"ID":"buyer","IP":"127.0.0.1:12590","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}','local.spot','spot','{"amount":"0.02","currency":"EUR","period":"hour"}',2592000,NULL,'con-1a2c1979fc13530c63a3f3f','2026-12-29 11:37:49.249000');
INSERT INTO "sales" VALUES('tx-585734408393ed8ad829bd91c7bb9dd4','peer:buyer','{"ID":"buyer","IP":"127.0.0.1:12590","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}','local.pool','pool','{"amount":"0.20","currency":"EUR","period":"hour"}',2592000,NULL,'con-1a2c197a04c6a53b270c785','2026-12-29 11:37:49.388000');
INSERT INTO "sales" VALUES('tx-6d05ab8338d6a1389f6056e5e789fde8','peer:buyer','{"ID":"buyer","IP":"127.0.0.1:12590","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}','local.far','far','{"amount":"43.75","currency":"USD","period":"month"}',2592000,NULL,'con-1a2c197a6816afef084a32d','2026-12-29 11:37:50.977000');
INSERT INTO "sales" VALUES('tx-8e3d9103e922ff40e5b29c2b9b4c7be8','peer:buyer','{"ID":"buyer","IP":"127.0.0.1:12590","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}','local.far','far','{"amount":"43.75","currency":"USD","period":"month"}',2592000,NULL,'con-1a2c197a6aa5f2ac2afbf1f','2026-12-29 11:37:51.018000');
INSERT INTO "sales" VALUES('tx-153c2fd9e2880d9c129dfe8fcab1e12f','peer:buyer','{"ID":"buyer","IP":"127.0.0.1:12590","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}','local.pool','pool','{"amount":"0.10","currency":"EUR","period":"hour"}',2592000,NULL,'con-1a2c197a6fe5c714f257d0f','2026-12-29 11:37:51.102000');
INSERT INTO "sales" VALUES('tx-a0ab1414033275146424a99a6dc3f081','peer:buyer','{"ID":"buyer","IP":"127.0.0.1:12590","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}','local.pool','pool','{"amount":"0.10","currency":"EUR","period":"hour"}',2592000,NULL,'con-1a2c197a71f2c4f58a80f4d','2026-12-29 11:37:51.135000');
CREATE TABLE sessions (
	id TEXT NOT NULL, 
	token_hash TEXT NOT NULL, 
	is_link BOOLEAN NOT NULL, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT sessions_pk PRIMARY KEY (id)
);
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
CREATE TABLE tokens (
	id TEXT NOT NULL, 
	hash TEXT NOT NULL, 
	role TEXT NOT NULL, 
	node_id TEXT, 
	limits TEXT, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT tokens_pk PRIMARY KEY (id)
);
INSERT INTO "tokens" VALUES('first','aa2d19140f955a0fbc64e7b331ceddc2f41f3cf79db769c2277a05bfff2b8006','peer','buyer','{"cpu":"64"}','2026-12-29 11:37:48.130000');
INSERT INTO "tokens" VALUES('second','d58a7b901d7ba6cec7c7632b84e0efac77ecb0a44cc1455d201588321296e73a','peer','buyer','{"cpu":"48","holds":30}','2026-12-29 11:37:48.135000');
INSERT INTO "tokens" VALUES('third','5071df051dbb1af409009218a37b829f13c090c7269936542b1ee60597b95c66','peer','buyer',NULL,'2026-12-29 11:37:48.147000');
INSERT INTO "tokens" VALUES('oslo','9f0e4f86013fda74abfa8670f3a8e0f112aff6dd2309b4c7b6d3d69d3c3437a6','peer','oslo',NULL,'2026-12-29 11:37:48.555000');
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
INSERT INTO "sqlite_sequence" VALUES('events',48);
COMMIT;
