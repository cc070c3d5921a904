BEGIN TRANSACTION;
CREATE TABLE accounts (
	id TEXT NOT NULL, 
	used TEXT NOT NULL, 
	open_holds BIGINT NOT NULL, 
	CONSTRAINT accounts_pk PRIMARY KEY (id)
);
INSERT INTO "accounts" VALUES('ada','[31000, 169651208192, 471, 0, 0, 0]',6);
INSERT INTO "accounts" VALUES('bob','[1000, 2147483648, 6, 0, 0, 0]',0);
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
INSERT INTO "allocations" VALUES('alloc-4cf83d21140f71308e28c79','ada','The namespace broker-con-1a2c197a04c6a53b270c785 at https://127.0.0.1:24534 is yours to use',NULL,'[]','gAAAAABrM5uOmWVPOHF8g3nuB_23ooSgbXoAz5o0l0UNlV-gWZ2XWKT6wLzHfe6pt39ZAyCw21cQtsi7oc4IWouuJW8X3eEQUA==','gAAAAABrM5uOiqQzHwJ9PqTn6a-PXM-YwrJmUvueqyn_7tyr5QaYTVv_a0yI6Dd7W194P2yWCy26UFlgbeBC4QI-tVxjbCn064D14UtACWYuXmRP804PdbrYsPj9wKWolqvQoLBnHw6-Ja7AIrAdcspo0pCpQWnZYGZxZzIwqgMlm4ZYrWC4MiatbPJ9ct00Eo321alTyvCqg3jgdP1x9xLJFjlQ1MCmp9BVkcNf8zwj1u57VXi_8AZwvAWwHScGa6-KfKcgukamqOOQwOv4QJNfIjCvl1oAF0Z5fORpN0Y8kebD8NHelPj2Cl91DKYgOl09VD8m9Li0m9DmNdfBpWkA_mY-d6kjPLgU8ugMY4QGnmNVmo6KIBAcuMbzG4G6RGKEdl8f8jlKalC5J1MrpEbTzb3QI9TxmQlLAX6SwTrBBqTQ2sEhIc52tBpSfFuSQjZYyXB5recEO2LEE9qDZmG4JXi6WS-pdd-I1ZE7poA-_1Q22kBLrx5sA1IoM5BhUcNKHPcc1yzdDDtgw1hwgWNlkQhha2bd21gCtOymcC97NaqBHAN7utqmg__ppuvXX4uWRercvxa3jqgP7AG-thTTcY4guS-eoiBmDxdJqyZ86BZ2lCAek1zbI7hZEXVWBbMUFOOWY2kvvfLtm71GxsARKPr8m9NMuAuEcA3ZollAwYc_ybxBinVgU1_mESi6Yqiphz5_XNwnn_UuIzzEm8akKsv4ZQeYFBpky-uyaygE4aAdfDn9iKdu4xc4QgHzb9fLHFz8VOhBSJrjnB_SbYgJaJqRhJyEf2NvakLP76bwgNEtuFVbRbFsWUJWpvVQAkXksCIsjiRdB7tgst8XkVukRqLjn9W_YSZU_qWmS7NShIeOhX8VQakHqOGsAIBOgMCr68JUKyNG13OymvXjV6-l-s_AITjpdb2PHDEIsbyOOJ0SzYEIZmQtYs2R1RCEiJnaCEDFES98EX3m7cwDk7QZSKjTJ_2S-liM3aF2G09bfJFhulpGZ20UoyHd-JjUY5aLORf_ajUp4jf2gMW5d2Ulkpw59ESHh765fJrzoSL9WA69bvgtAKqtcKcriKn_clH713KH4cpdkdcLAjksHifrIZNGrKA_lu5BStOEsQf3nBHeSIVM0CCL9DVsnCoXy298KR9hlUNhKpMPVDIhR8K3i2LINlshFwcqSH2m_cGIOpIk9sQQs3Dc68xh2YWuvAxlOOt-o8Z9j5vudlLR0BIJJnV83kgep2UXPc6c_cWzLkjWarhcO538zaYU6mxtY30XUOLUaHLe1Qam0G2CVYc59idPDf1RbIGC9IHjvDpWhHKiolUAC_Cz2P_WOYx-S3Y6mYH0tYKTJ-7EUSg4AbopQbF0ke1DLsE3YwBoGrfNzXnSGVt-1UYR9zbj6mt6Paz8Pk2dw2vFhMSJFTkKn8gl3qsJhurHZZk4RxbrczBrRGXmfpj816oxAYnM0OUr6CXKick5eEmKtXcE_m3-TMumEu15wbtY8Aj6392leSxf1fulrzse4DwoNzTkos-O5l296kIeDAMC3oevBk2o65uFRiim-nyjIBLIQl9TYLKWExS7m-ZKD1_LSgAKXLSG-zq7vPEuqFI802Hnh1oXTIBMQ6nNOhlxNYXFKsIIjyflASiTui_dGvVeolnL9bxo5ZIdn90UwKbAysaekSndIz49CcH439S-x9KbjJ8HDeqwgTFs7x_3hGaaJaRIClrJyekldXIUOtLWY-GEFdCyCQe81cnTRio7mYiPo03N4osg7e8uc1DdSSencD0d1P7tirKpsLj-V0lLEYrHD99eUj2lf-BdU5MKYeWkmIPGXsOGuLlEc1-4rtMbnnHRh6Pznp6ZZnHKdiceHHh5pElX_jsCmJiARe5vYVotuNriv7O3ZG96mtZgXhHfAziRsew3UKTux3jwgHoTCAa1AIJI8ustClbvvQxgJf6C0GbPStBwmT2IdpVdac8VoIvOMMUYiV249-7pV85rJTECvOAYE4dmAM_lAkWVpSWdl7oW6NgoPVpjv0XpHI20_MtdejQ2ocQpq-XbgbkG1DXZbxs7bYJFqXw5zT9-_ZltN7YpWxK-hoE_BnL-3LlbBGG9bo-_lKLthvNuVWjt4TC_QUQ7zWLTbl4NqwWzCo9HXzfadou1u9AWNahiHACXkHsckHhy_JQOh-t18N6KxXSFDSm2b65J7Kg4B4CMvykDiZV01KLWH8kx1cBdzf5GXSSJ54fTJczxQhkeGTYQXRZMH-IWI0SZFZqteKn17GUsoQ1trMih6y_MljZKYFihm4n-IVHDuI9lfv3MbppYq7A9T76ibHygT3tWjRsgI_CT_A9SV431lwYJ1_dsZKpcYD9At__Oo0s1SO3X27iQ2TkqpGJMxkx25G8ZPUgVABbrO-FrfkAWOju-cH3gEOBZZSDf4cePFPhrHdKoo_-fdSyhMGJjO7MZPcW24kqv374Z2kJ_GcOkIGN3qBKF-mkJijMRqXgK8ThXwEe7XasuTtQfUFq-Vt1K6j_nz29oDWZvjILfl9uETrs1eNqPS0Y3xqbcgBNEjoCg_SxYMM3e2PHFS57CcVDApQ9fHPjhzqzBZrtbay7hPNd3aQmqZoXbvkLiFauXQWA3nyVBGpMR-ltdYcb3n7GzU_PnIsyLtDztvLu9O7sQk4VfMM9F3SQGtwYE_RzZoMbNKIvnPKSj8NanyGLYX5NNKr0tPN9FkiyVZhLonxu-ZS-XfklQv98V3STXjhJknl4ifZwqg2FMHrOtE71yyc4567im8p1p65wp2yk47awETRoyjkko9gI-7J4V-HZ2NxjLZC4gBwGnZqXN4Do1UlUwFSu9DSI_h-HtSmpAMh3p2aWxHVI7DFjat1xjxP_Z8g-Sb20VH-EF1pcaHT1FSaYVeBx1cxO3fz9GVjynJXBmvXrLpXBv7nOKV0yjTOBfYXM_htrG6O-cdEb84gMjHJoj8dwR0DdXdNFTjRUrY5wYSoYmlE2LHZnMBJTQhzcoP410-L4tMy_TfmeOUS99-Z9PL01Xa1YPGoEsmke0d4n1W88X2wd3MjGZIwHtF6GrQwVtFIEZ4IrJGLIFdZb7jpoTCjas0l7Rj2Q3GwHk-TFpWNf4YVCwrStNx7IJ6v264kTL4hploDK-hE8Oe5guIn6imABUVgiefJ7G0Zvp-1NHed-1iIYzjGJElCLT0dG6imz5fKYhNc3GSGnDlgXHUB1enE7OLvd9bTmgtN83T04L2yUC1ApXE3Hpy2gFtzyJfDxtZWG-uetDkK9jGOrTgbHHdA1QWC9fOd7oCbUbVxxukxxhrWuauIf-yzcAg8n_3EbVADJCRH8cuVLVAZ-XtulSiMgpkzAj096RBWZ2sy4Cz4tql7ddq2aFC6rbz55r_m9Pe2T3KVUgDoaTgUYacukgf_3US_CLiWba7jzKGKk3yqCQBsleeZVmAgEAYKopJE3bqp508YsS6NsOcrJRltaAt7b-PyLY-nUOWGlWQVPNS_FtAssx9P63VCzdFgeZGI78qtDJNMIT3MJlapJ1CtpPmDMnpnrx_Yxdy1msyDnbybFXto1ZP9jdMDXNwWeC7_b2RdKKWhwwZgHV5YkadZjGS2UZnPLlBaaQ5PhqoqIpiEf_pcDmZ_P9FZBrFgqVw3EjeClFNV4H6OueNAuCHrnTSgJyYqOvZ6Ok0yrCOh92fZAU6_cQ18JbRrrTpvKcSDmghBT1HFu6D81QeHXNqOU--W_kSlYAJ3xQZyEPGY5i0n3FkuhRt4J-4ZuvMLsVh_NoiLBL2tWzKEZbV_MjbVTSzm2GRhrxgUjlo4f3qc-jilyZ6p98HupKE48oAdVl5x3OMG3Y9r77SBTctZn-H_-Z4B94D-GCvX2ucUt2tXFSeed5htdLaTenpII0SQqd_s-3TbocAO70UiNCqYMM7GG1q0ksFWki9eziZgq0JeJ6xDuxrA02vmqBuJ2JF5NHybferPwy57e9yqrIAHI0zNXvLuPjfMmAsXdV6RQQeaRwCpRk1rlFDNhWibT3vy40UeigL-sGIjEjpwB1k4CfCCWxI3SlTFgRot4Jd4lJsvIgrJMA0ealdms-doOZ0b4Zt52jVGvFdNt0GW7ez5ehQfqoitgbPZtEUj6JikYiWzdSeQBbUVJKes35PZ00KxTq1bm0xSrYqp6V4eVyboYLM07Q92-PlXZSMnGS_n5h8r7eORvXZgtzHsbuYMuHNdBZDe-IZwUXJP4CN4lJg9QfTejT2MrGNhwdU2VWYQLtvFQ5MBqogMfsKW0_Si97Bjx4cW-F4afT2wwP98IgzKHAP5CL7gUvPob0qJRPILAerkpwwjnK9YvVTZvPKyfcKSbIodJ_xU7WOApjXqeQABdl87TET_7pjdgxhsNkedFSoLj5jLl1lR8oCKUkipzXXHlMNi0_RgdPbgrCh2v3X_0kNgHDr6hg_Lyrp675i4q4qrTwaT79wWi6ky_zFeEjSSeQz5B4hTOIAEssodmUHR11xg8XQ51pcbkvcG-OByFcMUDT1pNnMU_mvr09-skNnEGk5NOXD28MAsPi6ytH9442_HRYHjXNp41tALdV_rJZvWXim-JT4ogSa9R1tRo8u_fcktMVbjNiWM0Lhd0TQokhQka9uTokY5wYnxaUcori2MXBJy8OJa7jPFKmK_u138WIaidyy2PiOGsDwSU7F5Tw1uxYVa116UJdaqy8lRbplinnTUj9YjA2XWz0qP-ylNukk8r7H1wwolncGK_meyKDjhpbtwvfyrjla9-rmVxJo4lH7M7lVCe3rlNZW-wcWljAhjYhmQpRPowGhxXdl9Jy_ygTwlAyRuhNlCr8cq3wAcQxORQhqMwUWaXgUdIKIzFHrzzMdt3XzvqWHKWefj8KiZcDiwWGg6GMMBIF6E6BklBf8bxIxBVaPw5qGqldxi7zauBENSilRq6Q77h2479qPpsDc-aEG0HnA1BkVRU1Ui9rJ9DnoOvPbbmp7CxhYnwAroHcJXkkHPaS6UhQ_vv5guHSyHOGhy4IFjXCJrFsvsc7VGNCik4WKESPANPfL-1cedalSM9a0EZCWlfZKiKTLoHqbami60rOFRM78T7E7AAwxZn5HYMfWdWtPqAmKp61zB5QmVU5R8T8386kfvGphnonxNbvSc51fh5qS-LyXTveICznAovI6vTOe2MG31DUmw_OWl46Byk5mkYXoMIKfof0EvprjDvvIM_3Hg7KBlWiZvUf7I1nV1zF3x6VOvADaLGju_5K1oVPqHGDrqfUKTccxazoSCCWtIem3aLC0YWi1ZK6qvot7fMjpQ7PpAW2TW6VeYP8PysBmc2djb5RzHHQsTcEJulX7cgTsgfaWTfFjmg2TX2XROg3YdDw6CY50BUKJkmcnZZ9dMoc0jnE1xTxzYK21iqoia2A_Izbtn6bBckAZ4GQVR5Z6Y3SDn7mkoh-sE5KS7lyIA2X5j7L0bkX2QhtiNZBFUlopwGaCwxK7vAN8Hlvb7SbD1-mv3kPQZWSl9P3mYlbmWubZVkZkGV5n5Ns0KXwebWfIpg2IUSlNeUoZ6M1BI33DKtrJbvinu3SpokcXnljazK0BzkWDf7RV6zVb8F_35ugMltydiM-bwwRAgvrQ0hZINT1neuZMk5kbJt-CEBJFydmJ2qo24SenipAD0fpaVoOFppMkCc2dKvl4fdFj3BmT33Kcj-XU-yxIgQqsu1dHlQYUbBHfdXsXzKr7-h55oV9MqgGZXUN2jvpDlVvcq6RPKRz3XRldZOnYzuJXkHktGoSM53Qxr7oyIB5K7mh0AidmQoBOjQtq1rO3xuRWDcfHmx2qc-Su7ZjCHTMFvPdvVDGJNRhN21aaePxc3S9ncctOlpf14X5Ge4Ihvfcj10=','2026-12-29 12:37:50.487000',NULL,'2026-12-29 11:38:20.915000',NULL,'2026-12-29 11:37:49.417000','2026-12-29 11:37:50.915000',NULL,'con-1a2c197a04c6a53b270c785','Active',NULL,'https://127.0.0.1:24534','broker-con-1a2c197a04c6a53b270c785',1,NULL);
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
INSERT INTO "candidates" VALUES('seller.far','seller','far','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}','2026-12-29 11:37:48.196000','K8Slice','amd64',NULL,NULL,NULL,'',NULL,1.0e+200,'USD',8.82191780821917848065e-01,8.01992528019925335347e-03,5.51369863013698630104e-05,2.56751600193650766782e-11,8.01992528019925335347e-03,8.82191780821917848065e-01,8.82191780821917848065e-01,1,1,1,1,1,1,1,1,1,1,1,1,1);
INSERT INTO "candidates" VALUES('seller.pool','seller','pool','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{},"forSale":true}','2026-12-29 11:37:48.196000','K8Slice','amd64',NULL,NULL,NULL,'',NULL,1.0e+200,'EUR',3.2,2.90909090909090908838e-02,0.0001,2.32830643653869641808e-11,2.90909090909090908838e-02,3.2,3.2,1,1,1,1,1,1,1,1,1,1,1,1,1);
INSERT INTO "candidates" VALUES('seller.repriced','seller','repriced','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"4","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"2.00","currency":"EUR","period":"hour"},"labels":{},"forSale":true}','2026-12-29 11:37:48.990000','K8Slice','amd64',NULL,NULL,NULL,'',NULL,1.0e+200,'EUR',2.0,1.8181818181818180935e-02,0.0005,5.82076609134674072265e-11,1.8181818181818180935e-02,2.0,2.0,1,1,1,1,1,1,1,1,1,1,1,1,1);
INSERT INTO "candidates" VALUES('seller.shrunk','seller','shrunk','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"2","memory":"32Gi","pods":110},"minimum":{},"step":{},"labels":{},"forSale":true}','2026-12-29 11:37:48.990000','K8Slice','amd64',NULL,NULL,NULL,'',NULL,1.0e+200,NULL,1.0e+200,1.0e+200,1.0e+100,1.0e+100,1.0e+100,1.0e+100,1.0e+100,1,1,1,1,1,1,1,1,1,1,1,1,1);
INSERT INTO "candidates" VALUES('offline.spot','offline','spot','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"2","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"0.01","currency":"EUR","period":"hour"},"labels":{"tier":"spot"},"forSale":true}','2026-12-29 11:37:48.990000','K8Slice','amd64',NULL,NULL,NULL,'
["tier", "spot"]
',NULL,1.0e+200,'EUR',0.01,9.09090909090909e-05,5.0e-06,2.91038304567337042204e-13,9.09090909090909e-05,0.01,0.01,1,1,1,1,1,1,1,1,1,1,1,1,1);
INSERT INTO "candidates" VALUES('seller.deleted','seller','deleted','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"2","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"0.02","currency":"EUR","period":"hour"},"labels":{"tier":"spot"},"forSale":true}','2026-12-29 11:37:48.990000','K8Slice','amd64',NULL,NULL,NULL,'
["tier", "spot"]
',NULL,1.0e+200,'EUR',0.02,1.81818181818181807182e-04,1.0e-05,5.82076609134674084408e-13,1.81818181818181807182e-04,0.02,0.02,0,1,1,1,1,1,1,1,1,1,1,1,1);
INSERT INTO "candidates" VALUES('seller.full','seller','full','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"2","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"0.03","currency":"EUR","period":"hour"},"labels":{"tier":"spot"},"forSale":true}','2026-12-29 11:37:48.990000','K8Slice','amd64',NULL,NULL,NULL,'
["tier", "spot"]
',NULL,1.0e+200,'EUR',0.03,2.72727272727272737878e-04,1.5e-05,8.73114913702011076132e-13,2.72727272727272737878e-04,0.03,0.03,1,1,1,1,1,1,1,1,1,1,1,1,1);
INSERT INTO "candidates" VALUES('seller.spot','seller','spot','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"2","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"0.04","currency":"EUR","period":"hour"},"labels":{"tier":"spot"},"forSale":true}','2026-12-29 11:37:48.990000','K8Slice','amd64',NULL,NULL,NULL,'
["tier", "spot"]
',NULL,1.0e+200,'EUR',0.04,3.63636363636363614364e-04,2.0e-05,1.16415321826934816881e-12,3.63636363636363614364e-04,0.04,0.04,1,1,1,1,1,1,1,1,1,1,1,1,1);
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
INSERT INTO "contracts" VALUES('con-1a2c1979bd7157ee55aae25','bought','Active','ada','buyer','seller','seller.far','far','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}','hold-1a2c1979bc3deedda723f80','tx-c14e3bc462d226e79dd24b9b91207fbe','con-1a2c1979bd7157ee55aae25','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}','0.050942',NULL,2592000,'2027-01-28 11:37:48.274000','2027-01-28 10:37:48.274000',NULL,0,NULL,NULL,'2026-12-29 11:37:48.289000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2c1979c3033e9535bb6fb','bought','Active','ada','buyer','seller','seller.far','far','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}','hold-1a2c1979c253ad2b23bc709','tx-47580123465df40d9a5af81fff491801','con-1a2c1979c3033e9535bb6fb','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}','0.055137',NULL,2592000,'2027-01-29 11:37:48.348000','2027-01-29 10:37:48.348000',NULL,0,NULL,NULL,'2026-12-29 11:37:48.355000','2026-12-29 11:37:48.393000',NULL);
INSERT INTO "contracts" VALUES('con-1a2c1979c7696f2c80a7415','bought','Active','ada','buyer','seller','seller.pool','pool','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{},"forSale":true}','hold-1a2c1979c6f4259727bcf7e','tx-dc4a4137f15cb3a35c37912fbb422eaa','con-1a2c1979c7696f2c80a7415','[1000, 4294967296, 3, 0, 0, 0]','{"amount":"0.10","currency":"EUR","period":"hour"}','0.10',NULL,2592000,'2027-01-28 11:37:48.417000','2027-01-28 10:37:48.417000',NULL,0,NULL,NULL,'2026-12-29 11:37:48.423000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2c1979ce0f0a137c0c22e','local','Active','ada','buyer','buyer','local.pool','pool','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"1.60","currency":"EUR","period":"hour"},"labels":{},"forSale":true}','hold-1a2c1979cc81bbf23463584','hold-1a2c1979cc81bbf23463584',NULL,'[1000, 2147483648, 6, 0, 0, 0]','{"amount":"0.10","currency":"EUR","period":"hour"}','0.10',NULL,2592000,'2027-01-28 11:37:48.511000','2027-01-28 10:37:48.511000',NULL,0,NULL,NULL,'2026-12-29 11:37:48.511000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2c1979cd45ab5e0e2199c','bought','Active','ada','buyer','seller','seller.far','far','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}','hold-1a2c1979cc728778723ad31','tx-849aa5940f1e51749bf6ca62d3f37442','con-1a2c1979cd45ab5e0e2199c','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}','0.055137',NULL,2592000,'2027-01-28 11:37:48.519000','2027-01-28 10:37:48.519000',NULL,0,NULL,NULL,'2026-12-29 11:37:48.525000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2c1979cd4332094b6906c','bought','Active','ada','buyer','seller','seller.pool','pool','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{},"forSale":true}','hold-1a2c1979cc8cd8c13bfa150','tx-bcf0bf2da41b507f2bd356f19fddf482','con-1a2c1979cd4332094b6906c','[1000, 4294967296, 3, 0, 0, 0]','{"amount":"0.10","currency":"EUR","period":"hour"}','0.10',NULL,2592000,'2027-01-28 11:37:48.519000','2027-01-28 10:37:48.519000',NULL,0,NULL,NULL,'2026-12-29 11:37:48.525000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2c1979cfe137af621091c','local','Active','bob','buyer','buyer','local.pool','pool','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"1.60","currency":"EUR","period":"hour"},"labels":{},"forSale":true}','hold-1a2c1979cfea8fe83123ab9','hold-1a2c1979cfea8fe83123ab9',NULL,'[1000, 2147483648, 6, 0, 0, 0]','{"amount":"0.10","currency":"EUR","period":"hour"}','0.10',NULL,2592000,'2027-01-28 11:37:48.542000','2027-01-28 10:37:48.542000',NULL,0,NULL,NULL,'2026-12-29 11:37:48.542000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2c1979d59924e05f2263d','local','Active','ada','buyer','buyer','local.shrunk','shrunk','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"4","memory":"32Gi","pods":110},"minimum":{},"step":{},"labels":{},"forSale":true}','hold-1a2c1979d59c15b89741f63','hold-1a2c1979d59c15b89741f63',NULL,'[3000, 25769803776, 82, 0, 0, 0]',NULL,NULL,NULL,2592000,'2027-01-28 11:37:48.633000','2027-01-28 10:37:48.633000',NULL,0,NULL,NULL,'2026-12-29 11:37:48.633000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2c1979d625f0a0d44afd7','local','Active','ada','buyer','buyer','local.withdrawn','withdrawn','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"4","memory":"32Gi","pods":110},"minimum":{},"step":{},"labels":{},"forSale":true}','hold-1a2c1979d6233ec70bf6d16','hold-1a2c1979d6233ec70bf6d16',NULL,'[3000, 25769803776, 82, 0, 0, 0]',NULL,NULL,NULL,2592000,'2027-01-28 11:37:48.641000','2027-01-28 10:37:48.641000',NULL,0,NULL,NULL,'2026-12-29 11:37:48.641000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2c1979d6ec05efedde208','bought','Active','ada','buyer','seller','seller.shrunk','shrunk','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"4","memory":"32Gi","pods":110},"minimum":{},"step":{},"labels":{},"forSale":true}','hold-1a2c1979d67d916fa6a569d','tx-005ecae1c27ae9ed82de8df7ebdda047','con-1a2c1979d6ec05efedde208','[3000, 25769803776, 82, 0, 0, 0]',NULL,NULL,NULL,2592000,'2027-01-28 11:37:48.665000','2027-01-28 10:37:48.665000',NULL,0,'Its seller says: Its flavor shrank below what is sold, by cpu 1. Release a contract, or have its seller restore the flavor.',NULL,'2026-12-29 11:37:48.671000','2026-12-29 11:37:48.893000',NULL);
INSERT INTO "contracts" VALUES('con-1a2c1979d9b63cb223136aa','bought','Active','ada','buyer','seller','seller.repriced','repriced','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"4","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"1.00","currency":"EUR","period":"hour"},"labels":{},"forSale":true}','hold-1a2c1979d8cc6cbad9d937e','tx-d2c6178cbddaa43e1919bb73f0f9b54f','con-1a2c1979d9b63cb223136aa','[3000, 25769803776, 82, 0, 0, 0]','{"amount":"1.50","currency":"EUR","period":"hour"}','1.50',NULL,2592000,'2027-01-29 11:37:48.709000','2027-01-29 10:37:48.709000',NULL,0,'Its seller renewed it above the agreed price: at 1.50 EUR per hour, not 0.75 EUR per hour. It does not renew itself. Release it, or renew it with a maxCostPerHour that covers that.',NULL,'2026-12-29 11:37:48.714000','2026-12-29 11:37:48.761000',NULL);
INSERT INTO "contracts" VALUES('con-1a2c1979db0064a8a3c7821','local','Active','ada','buyer','buyer','local.pool','pool','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"1.60","currency":"EUR","period":"hour"},"labels":{},"forSale":true}','hold-1a2c1979db0fc865144ade6','hold-1a2c1979db0fc865144ade6',NULL,'[3000, 6442450944, 20, 0, 0, 0]','{"amount":"0.30","currency":"EUR","period":"hour"}','0.30',NULL,2592000,'2027-01-28 11:37:48.719000','2027-01-28 10:37:48.719000',NULL,0,'Its CR is gone. Release it if it is not in use.',NULL,'2026-12-29 11:37:48.719000','2026-12-29 11:37:48.765000',NULL);
INSERT INTO "contracts" VALUES('con-1a2c197a04c6a53b270c785','bought','Active','ada','buyer','seller','seller.pool','pool','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{},"forSale":true}','hold-1a2c197a03f3c79d740e6f9','tx-585734408393ed8ad829bd91c7bb9dd4','con-1a2c197a04c6a53b270c785','[2000, 4294967296, 5, 0, 0, 0]','{"amount":"0.20","currency":"EUR","period":"hour"}','0.20',NULL,2592000,'2027-01-28 11:37:49.404000','2027-01-28 10:37:49.404000',NULL,0,NULL,NULL,'2026-12-29 11:37:49.411000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2c197a6816afef084a32d','bought','Active','ada','buyer','seller','seller.far','far','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}','hold-1a2c197a67b03313d38f938','tx-6d05ab8338d6a1389f6056e5e789fde8','con-1a2c197a6816afef084a32d','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}','0.055137',NULL,2592000,'2027-01-28 11:37:50.993000','2027-01-28 10:37:50.993000',NULL,0,NULL,NULL,'2026-12-29 11:37:50.998000',NULL,NULL);
INSERT INTO "contracts" VALUES('con-1a2c197a6aa5f2ac2afbf1f','bought','Ending','ada','buyer','seller','seller.far','far','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}','hold-1a2c197a69ed1fd675776e5','tx-8e3d9103e922ff40e5b29c2b9b4c7be8','con-1a2c197a6aa5f2ac2afbf1f','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}','0.055137',NULL,2592000,'2027-01-28 11:37:51.034000',NULL,NULL,0,NULL,'released','2026-12-29 11:37:51.043000','2026-12-29 11:37:51.070000',NULL);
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
INSERT INTO "discoveries" VALUES('dis-1a2c1979bb8c6815476f37c','ada',NULL,'{"selector":{"type":"K8Slice","sort":"cost"},"timeoutSeconds":5.0,"subscribe":false,"maxCandidates":100}','["seller.far","local.pool","seller.pool"]',0,'[{"name":"seller","outcome":"ok","detail":"2 flavors"},{"name":"silent","outcome":"refused","detail":"it answered 503"}]','[]','2026-12-29 11:37:48.216000','2026-12-29 11:37:48.216000',NULL);
INSERT INTO "discoveries" VALUES('dis-1a2c1979d524a729e54ceae','ada',NULL,'{"selector":{"type":"K8Slice","sort":"cost"},"timeoutSeconds":5.0,"subscribe":false,"maxCandidates":100}','["seller.far","seller.repriced","local.pool","seller.pool","local.shrunk","local.withdrawn","seller.shrunk"]',0,'[{"name":"seller","outcome":"ok","detail":"4 flavors"},{"name":"silent","outcome":"refused","detail":"it answered 503"}]','[]','2026-12-29 11:37:48.626000','2026-12-29 11:37:48.626000',NULL);
INSERT INTO "discoveries" VALUES('dis-1a2c1979eda914c0a312336','ada',NULL,'{"selector":{"type":"K8Slice","cpu":"1","labels":{"tier":"spot"},"sort":"cost"},"timeoutSeconds":5.0,"subscribe":false,"maxCandidates":100}','["offline.spot","seller.deleted","seller.full","seller.spot"]',0,'[{"name":"offline","outcome":"ok","detail":"1 flavor"},{"name":"seller","outcome":"ok","detail":"7 flavors"},{"name":"silent","outcome":"refused","detail":"it answered 503"}]','[{"candidate":"local.pool","lacks":[{"constraint":"labels.tier","asked":"spot"}]},{"candidate":"seller.far","lacks":[{"constraint":"labels.tier","asked":"spot"}]},{"candidate":"seller.pool","lacks":[{"constraint":"labels.tier","asked":"spot"}]},{"candidate":"seller.repriced","lacks":[{"constraint":"labels.tier","asked":"spot"}]},{"candidate":"local.shrunk","lacks":[{"constraint":"forSale","asked":"true","found":"false"}]}]','2026-12-29 11:37:49.018000','2026-12-29 11:37:49.018000',NULL);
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
INSERT INTO "events" VALUES(1,'2026-12-29 11:37:47.748000','admin','flavor.created','pool','Offers cpu 16, memory 32Gi, pods 110',NULL,'local.pool');
INSERT INTO "events" VALUES(2,'2026-12-29 11:37:48.037000','admin','namespace.limited','team','Limits set to {''cpu'': ''32''}','namespace:team',NULL);
INSERT INTO "events" VALUES(3,'2026-12-29 11:37:48.139000','admin','peer.added','seller','Called at http://127.0.0.1:44105',NULL,NULL);
INSERT INTO "events" VALUES(4,'2026-12-29 11:37:48.154000','admin','peer.added','silent','Called at http://127.0.0.1:45999',NULL,NULL);
INSERT INTO "events" VALUES(5,'2026-12-29 11:37:48.158000','admin','token.created','ada','Created with the role user',NULL,NULL);
INSERT INTO "events" VALUES(6,'2026-12-29 11:37:48.164000','admin','rate.changed','USD','1 USD is 0.85 EUR',NULL,NULL);
INSERT INTO "events" VALUES(7,'2026-12-29 11:37:48.196000','system','peer.refreshed','seller','Its flavors: 2 new',NULL,NULL);
INSERT INTO "events" VALUES(8,'2026-12-29 11:37:48.196000','system','peer.answered','seller','ok: 2 flavors',NULL,NULL);
INSERT INTO "events" VALUES(9,'2026-12-29 11:37:48.196000','system','peer.failed','silent','refused: it answered 503',NULL,NULL);
INSERT INTO "events" VALUES(10,'2026-12-29 11:37:48.216000','ada','discovery.created','dis-1a2c1979bb8c6815476f37c','3 candidates match. No usable answer from silent.','ada',NULL);
INSERT INTO "events" VALUES(11,'2026-12-29 11:37:48.226000','ada','reservation.pending','res-1a2c1979bc236cf0f6e062c','Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far','ada','seller.far');
INSERT INTO "events" VALUES(12,'2026-12-29 11:37:48.258000','system','reservation.pending','res-1a2c1979bc236cf0f6e062c','Asking seller to purchase cpu 1, memory 2Gi, pods 6 of seller.far','ada','seller.far');
INSERT INTO "events" VALUES(13,'2026-12-29 11:37:48.289000','system','contract.signed','con-1a2c1979bd7157ee55aae25','cpu 1, memory 2Gi, pods 6 of seller.far at 43.75 USD per month, until 2027-01-28T11:37:48Z','ada','seller.far');
INSERT INTO "events" VALUES(14,'2026-12-29 11:37:48.289000','system','reservation.purchased','res-1a2c1979bc236cf0f6e062c','cpu 1, memory 2Gi, pods 6 of seller.far, as con-1a2c1979bd7157ee55aae25','ada','seller.far');
INSERT INTO "events" VALUES(15,'2026-12-29 11:37:48.309000','admin','rate.changed','USD','1 USD is 0.92 EUR',NULL,NULL);
INSERT INTO "events" VALUES(16,'2026-12-29 11:37:48.324000','ada','reservation.pending','res-1a2c1979c25896ead908d12','Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far','ada','seller.far');
INSERT INTO "events" VALUES(17,'2026-12-29 11:37:48.340000','system','reservation.pending','res-1a2c1979c25896ead908d12','Asking seller to purchase cpu 1, memory 2Gi, pods 6 of seller.far','ada','seller.far');
INSERT INTO "events" VALUES(18,'2026-12-29 11:37:48.355000','system','contract.signed','con-1a2c1979c3033e9535bb6fb','cpu 1, memory 2Gi, pods 6 of seller.far at 43.75 USD per month, until 2027-01-28T11:37:48Z','ada','seller.far');
INSERT INTO "events" VALUES(19,'2026-12-29 11:37:48.355000','system','reservation.purchased','res-1a2c1979c25896ead908d12','cpu 1, memory 2Gi, pods 6 of seller.far, as con-1a2c1979c3033e9535bb6fb','ada','seller.far');
INSERT INTO "events" VALUES(20,'2026-12-29 11:37:48.371000','ada','reservation.renewing','res-1a2c1979c25896ead908d12','Asking seller to renew con-1a2c1979c3033e9535bb6fb','ada','seller.far');
INSERT INTO "events" VALUES(21,'2026-12-29 11:37:48.393000','system','contract.renewed','con-1a2c1979c3033e9535bb6fb','At 43.75 USD per month, until 2027-01-29T11:37:48Z','ada','seller.far');
INSERT INTO "events" VALUES(22,'2026-12-29 11:37:48.393000','system','reservation.renewed','res-1a2c1979c25896ead908d12','Renewed by seller','ada','seller.far');
INSERT INTO "events" VALUES(23,'2026-12-29 11:37:48.398000','ada','reservation.pending','res-1a2c1979c6f2223b9b845b6','Asking seller to reserve cpu 1, memory 4Gi, pods 3 of seller.pool','ada','seller.pool');
INSERT INTO "events" VALUES(24,'2026-12-29 11:37:48.411000','system','reservation.pending','res-1a2c1979c6f2223b9b845b6','Asking seller to purchase cpu 1, memory 4Gi, pods 3 of seller.pool','ada','seller.pool');
INSERT INTO "events" VALUES(25,'2026-12-29 11:37:48.423000','system','contract.signed','con-1a2c1979c7696f2c80a7415','cpu 1, memory 4Gi, pods 3 of seller.pool at 0.10 EUR per hour, until 2027-01-28T11:37:48Z','ada','seller.pool');
INSERT INTO "events" VALUES(26,'2026-12-29 11:37:48.423000','system','reservation.purchased','res-1a2c1979c6f2223b9b845b6','cpu 1, memory 4Gi, pods 3 of seller.pool, as con-1a2c1979c7696f2c80a7415','ada','seller.pool');
INSERT INTO "events" VALUES(27,'2026-12-29 11:37:48.429000','ada','reservation.pending','res-1a2c1979c8d55893bf41d8d','Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far','ada','seller.far');
INSERT INTO "events" VALUES(28,'2026-12-29 11:37:48.429000','ada','reservation.held','res-1a2c1979c8d85e995dcbb39','cpu 1, memory 2Gi, pods 6 of local.pool, held until 2026-12-29T12:37:48Z','ada','local.pool');
INSERT INTO "events" VALUES(29,'2026-12-29 11:37:48.429000','ada','reservation.pending','res-1a2c1979c8eeaa6f07d8835','Asking seller to reserve cpu 1, memory 4Gi, pods 3 of seller.pool','ada','seller.pool');
INSERT INTO "events" VALUES(30,'2026-12-29 11:37:48.429000','ada','reservation.pending','res-1a2c1979c8dbda658c04547','Claiming seller.far, local.pool, seller.pool','ada',NULL);
INSERT INTO "events" VALUES(31,'2026-12-29 11:37:48.452000','system','reservation.held','res-1a2c1979c8d55893bf41d8d','cpu 1, memory 2Gi, pods 6 of seller.far, held until 2026-12-29T12:37:48Z','ada','seller.far');
INSERT INTO "events" VALUES(32,'2026-12-29 11:37:48.460000','system','reservation.held','res-1a2c1979c8eeaa6f07d8835','cpu 1, memory 4Gi, pods 3 of seller.pool, held until 2026-12-29T12:37:48Z','ada','seller.pool');
INSERT INTO "events" VALUES(33,'2026-12-29 11:37:48.471000','system','reservation.held','res-1a2c1979c8dbda658c04547','Its 3 items are Held','ada',NULL);
INSERT INTO "events" VALUES(34,'2026-12-29 11:37:48.487000','ada','reservation.pending','res-1a2c1979cc747e2146b7436','Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far','ada','seller.far');
INSERT INTO "events" VALUES(35,'2026-12-29 11:37:48.487000','ada','reservation.held','res-1a2c1979cc735e8ac08d8b8','cpu 1, memory 2Gi, pods 6 of local.pool, held until 2026-12-29T11:42:48Z','ada','local.pool');
INSERT INTO "events" VALUES(36,'2026-12-29 11:37:48.487000','ada','reservation.pending','res-1a2c1979cc89c80bb7993ea','Asking seller to reserve cpu 1, memory 4Gi, pods 3 of seller.pool','ada','seller.pool');
INSERT INTO "events" VALUES(37,'2026-12-29 11:37:48.487000','ada','reservation.pending','res-1a2c1979cc733cba8bcd0ac','Claiming seller.far, local.pool, seller.pool','ada',NULL);
INSERT INTO "events" VALUES(38,'2026-12-29 11:37:48.506000','system','reservation.held','res-1a2c1979cc747e2146b7436','cpu 1, memory 2Gi, pods 6 of seller.far, held until 2026-12-29T11:42:48Z','ada','seller.far');
INSERT INTO "events" VALUES(39,'2026-12-29 11:37:48.506000','system','reservation.held','res-1a2c1979cc89c80bb7993ea','cpu 1, memory 4Gi, pods 3 of seller.pool, held until 2026-12-29T11:42:48Z','ada','seller.pool');
INSERT INTO "events" VALUES(40,'2026-12-29 11:37:48.511000','ada','reservation.pending','res-1a2c1979cc747e2146b7436','Asking seller to purchase cpu 1, memory 2Gi, pods 6 of seller.far','ada','seller.far');
INSERT INTO "events" VALUES(41,'2026-12-29 11:37:48.511000','ada','contract.signed','con-1a2c1979ce0f0a137c0c22e','cpu 1, memory 2Gi, pods 6 of local.pool at 0.10 EUR per hour, until 2027-01-28T11:37:48Z','ada','local.pool');
INSERT INTO "events" VALUES(42,'2026-12-29 11:37:48.511000','ada','reservation.purchased','res-1a2c1979cc735e8ac08d8b8','cpu 1, memory 2Gi, pods 6 of local.pool, as con-1a2c1979ce0f0a137c0c22e','ada','local.pool');
INSERT INTO "events" VALUES(43,'2026-12-29 11:37:48.511000','ada','reservation.pending','res-1a2c1979cc89c80bb7993ea','Asking seller to purchase cpu 1, memory 4Gi, pods 3 of seller.pool','ada','seller.pool');
INSERT INTO "events" VALUES(44,'2026-12-29 11:37:48.525000','system','contract.signed','con-1a2c1979cd45ab5e0e2199c','cpu 1, memory 2Gi, pods 6 of seller.far at 43.75 USD per month, until 2027-01-28T11:37:48Z','ada','seller.far');
INSERT INTO "events" VALUES(45,'2026-12-29 11:37:48.525000','system','reservation.purchased','res-1a2c1979cc747e2146b7436','cpu 1, memory 2Gi, pods 6 of seller.far, as con-1a2c1979cd45ab5e0e2199c','ada','seller.far');
INSERT INTO "events" VALUES(46,'2026-12-29 11:37:48.525000','system','contract.signed','con-1a2c1979cd4332094b6906c','cpu 1, memory 4Gi, pods 3 of seller.pool at 0.10 EUR per hour, until 2027-01-28T11:37:48Z','ada','seller.pool');
INSERT INTO "events" VALUES(47,'2026-12-29 11:37:48.525000','system','reservation.purchased','res-1a2c1979cc89c80bb7993ea','cpu 1, memory 4Gi, pods 3 of seller.pool, as con-1a2c1979cd4332094b6906c','ada','seller.pool');
INSERT INTO "events" VALUES(48,'2026-12-29 11:37:48.532000','system','reservation.purchased','res-1a2c1979cc733cba8bcd0ac','Its 3 items are Purchased','ada',NULL);
INSERT INTO "events" VALUES(49,'2026-12-29 11:37:48.537000','admin','token.created','bob','Created with the role user',NULL,NULL);
INSERT INTO "events" VALUES(50,'2026-12-29 11:37:48.542000','bob','contract.signed','con-1a2c1979cfe137af621091c','cpu 1, memory 2Gi, pods 6 of local.pool at 0.10 EUR per hour, until 2027-01-28T11:37:48Z','bob','local.pool');
INSERT INTO "events" VALUES(51,'2026-12-29 11:37:48.542000','bob','reservation.purchased','res-1a2c1979cfec71df9b27ab7','cpu 1, memory 2Gi, pods 6 of local.pool, as con-1a2c1979cfe137af621091c','bob','local.pool');
INSERT INTO "events" VALUES(52,'2026-12-29 11:37:48.546000','admin','token.revoked','bob','Revoked. What it holds stands',NULL,NULL);
INSERT INTO "events" VALUES(53,'2026-12-29 11:37:48.569000','admin','flavor.created','shrunk','Offers cpu 4, memory 32Gi, pods 110',NULL,'local.shrunk');
INSERT INTO "events" VALUES(54,'2026-12-29 11:37:48.578000','admin','flavor.created','withdrawn','Offers cpu 4, memory 32Gi, pods 110',NULL,'local.withdrawn');
INSERT INTO "events" VALUES(55,'2026-12-29 11:37:48.616000','system','peer.refreshed','seller','Its flavors: 1 changed, 2 new',NULL,NULL);
INSERT INTO "events" VALUES(56,'2026-12-29 11:37:48.626000','ada','discovery.created','dis-1a2c1979d524a729e54ceae','7 candidates match. No usable answer from silent.','ada',NULL);
INSERT INTO "events" VALUES(57,'2026-12-29 11:37:48.633000','ada','contract.signed','con-1a2c1979d59924e05f2263d','cpu 3, memory 24Gi, pods 82 of local.shrunk at an unknown price, until 2027-01-28T11:37:48Z','ada','local.shrunk');
INSERT INTO "events" VALUES(58,'2026-12-29 11:37:48.633000','ada','reservation.purchased','res-1a2c1979d59613ca46cf3c5','cpu 3, memory 24Gi, pods 82 of local.shrunk, as con-1a2c1979d59924e05f2263d','ada','local.shrunk');
INSERT INTO "events" VALUES(59,'2026-12-29 11:37:48.641000','ada','contract.signed','con-1a2c1979d625f0a0d44afd7','cpu 3, memory 24Gi, pods 82 of local.withdrawn at an unknown price, until 2027-01-28T11:37:48Z','ada','local.withdrawn');
INSERT INTO "events" VALUES(60,'2026-12-29 11:37:48.641000','ada','reservation.purchased','res-1a2c1979d62c26dfe42f575','cpu 3, memory 24Gi, pods 82 of local.withdrawn, as con-1a2c1979d625f0a0d44afd7','ada','local.withdrawn');
INSERT INTO "events" VALUES(61,'2026-12-29 11:37:48.647000','ada','reservation.pending','res-1a2c1979d67bf6b293a8ae3','Asking seller to reserve cpu 3, memory 24Gi, pods 82 of seller.shrunk','ada','seller.shrunk');
INSERT INTO "events" VALUES(62,'2026-12-29 11:37:48.659000','system','reservation.pending','res-1a2c1979d67bf6b293a8ae3','Asking seller to purchase cpu 3, memory 24Gi, pods 82 of seller.shrunk','ada','seller.shrunk');
INSERT INTO "events" VALUES(63,'2026-12-29 11:37:48.671000','system','contract.signed','con-1a2c1979d6ec05efedde208','cpu 3, memory 24Gi, pods 82 of seller.shrunk at an unknown price, until 2027-01-28T11:37:48Z','ada','seller.shrunk');
INSERT INTO "events" VALUES(64,'2026-12-29 11:37:48.671000','system','reservation.purchased','res-1a2c1979d67bf6b293a8ae3','cpu 3, memory 24Gi, pods 82 of seller.shrunk, as con-1a2c1979d6ec05efedde208','ada','seller.shrunk');
INSERT INTO "events" VALUES(65,'2026-12-29 11:37:48.684000','ada','reservation.pending','res-1a2c1979d8c944264e4dc49','Asking seller to reserve cpu 3, memory 24Gi, pods 82 of seller.repriced','ada','seller.repriced');
INSERT INTO "events" VALUES(66,'2026-12-29 11:37:48.704000','system','reservation.pending','res-1a2c1979d8c944264e4dc49','Asking seller to purchase cpu 3, memory 24Gi, pods 82 of seller.repriced','ada','seller.repriced');
INSERT INTO "events" VALUES(67,'2026-12-29 11:37:48.714000','system','contract.signed','con-1a2c1979d9b63cb223136aa','cpu 3, memory 24Gi, pods 82 of seller.repriced at 0.75 EUR per hour, until 2027-01-28T11:37:48Z','ada','seller.repriced');
INSERT INTO "events" VALUES(68,'2026-12-29 11:37:48.714000','system','reservation.purchased','res-1a2c1979d8c944264e4dc49','cpu 3, memory 24Gi, pods 82 of seller.repriced, as con-1a2c1979d9b63cb223136aa','ada','seller.repriced');
INSERT INTO "events" VALUES(69,'2026-12-29 11:37:48.719000','ada','contract.signed','con-1a2c1979db0064a8a3c7821','cpu 3, memory 6Gi, pods 20 of local.pool at 0.30 EUR per hour, until 2027-01-28T11:37:48Z','ada','local.pool');
INSERT INTO "events" VALUES(70,'2026-12-29 11:37:48.719000','ada','reservation.purchased','res-1a2c1979daf8c38f7208028','cpu 3, memory 6Gi, pods 20 of local.pool, as con-1a2c1979db0064a8a3c7821','ada','local.pool');
INSERT INTO "events" VALUES(71,'2026-12-29 11:37:48.726000','admin','flavor.updated','shrunk','Offers cpu 2, memory 32Gi, pods 110. That is short of what is in use by cpu 1: selling stops and its contracts are flagged',NULL,'local.shrunk');
INSERT INTO "events" VALUES(72,'2026-12-29 11:37:48.731000','admin','flavor.withdrawn','withdrawn','Withdrawn. That is short of what is in use by cpu 3, memory 24Gi, pods 82: selling stops and its contracts are flagged',NULL,'local.withdrawn');
INSERT INTO "events" VALUES(73,'2026-12-29 11:37:48.751000','ada','reservation.renewing','res-1a2c1979d8c944264e4dc49','Asking seller to renew con-1a2c1979d9b63cb223136aa','ada','seller.repriced');
INSERT INTO "events" VALUES(74,'2026-12-29 11:37:48.761000','system','contract.renewed','con-1a2c1979d9b63cb223136aa','At 1.50 EUR per hour, until 2027-01-29T11:37:48Z','ada','seller.repriced');
INSERT INTO "events" VALUES(75,'2026-12-29 11:37:48.761000','system','contract.flagged','con-1a2c1979d9b63cb223136aa','Its seller renewed it above the agreed price: at 1.50 EUR per hour, not 0.75 EUR per hour. It does not renew itself. Release it, or renew it with a maxCostPerHour that covers that.','ada','seller.repriced');
INSERT INTO "events" VALUES(76,'2026-12-29 11:37:48.761000','system','reservation.renewed','res-1a2c1979d8c944264e4dc49','Renewed by seller','ada','seller.repriced');
INSERT INTO "events" VALUES(77,'2026-12-29 11:37:48.765000','system','contract.flagged','con-1a2c1979db0064a8a3c7821','Its CR is gone. Release it if it is not in use.','ada','local.pool');
INSERT INTO "events" VALUES(78,'2026-12-29 11:37:48.893000','system','contract.flagged','con-1a2c1979d6ec05efedde208','Its seller says: Its flavor shrank below what is sold, by cpu 1. Release a contract, or have its seller restore the flavor.','ada','seller.shrunk');
INSERT INTO "events" VALUES(79,'2026-12-29 11:37:48.965000','admin','peer.added','offline','Called at http://127.0.0.1:14538',NULL,NULL);
INSERT INTO "events" VALUES(80,'2026-12-29 11:37:48.990000','system','peer.refreshed','offline','Its flavors: 1 new',NULL,NULL);
INSERT INTO "events" VALUES(81,'2026-12-29 11:37:48.990000','system','peer.answered','offline','ok: 1 flavor',NULL,NULL);
INSERT INTO "events" VALUES(82,'2026-12-29 11:37:48.990000','system','peer.refreshed','seller','Its flavors: 2 changed, 3 new',NULL,NULL);
INSERT INTO "events" VALUES(83,'2026-12-29 11:37:49.018000','ada','discovery.created','dis-1a2c1979eda914c0a312336','4 candidates match. No usable answer from silent.','ada',NULL);
INSERT INTO "events" VALUES(84,'2026-12-29 11:37:49.156000','ada','reservation.pending','res-1a2c1979f65b4f8be569037','Asking offline to reserve cpu 1, memory 16Gi, pods 55 of offline.spot','ada','offline.spot');
INSERT INTO "events" VALUES(85,'2026-12-29 11:37:49.162000','system','reservation.pending','res-1a2c1979f65b4f8be569037','No usable answer from the seller offline: cannot connect to http://127.0.0.1:14538: connection refused.','ada','offline.spot');
INSERT INTO "events" VALUES(86,'2026-12-29 11:37:49.171000','ada','reservation.pending','res-1a2c1979f65b4f8be569037','Asking seller to reserve cpu 1, memory 16Gi, pods 55 of seller.deleted','ada','seller.deleted');
INSERT INTO "events" VALUES(87,'2026-12-29 11:37:49.181000','system','reservation.pending','res-1a2c1979f65b4f8be569037','The seller seller refused: There is no flavor named ''deleted''.','ada','seller.deleted');
INSERT INTO "events" VALUES(88,'2026-12-29 11:37:49.192000','system','peer.refreshed','seller','Its flavors: 1 withdrawn',NULL,NULL);
INSERT INTO "events" VALUES(89,'2026-12-29 11:37:49.196000','ada','reservation.pending','res-1a2c1979f65b4f8be569037','Asking seller to reserve cpu 1, memory 16Gi, pods 55 of seller.full','ada','seller.full');
INSERT INTO "events" VALUES(90,'2026-12-29 11:37:49.214000','system','reservation.pending','res-1a2c1979f65b4f8be569037','The seller seller refused: local.full cannot give this (cpu: asked 1, free 0; memory: asked 16Gi, free 0; pods: asked 55, free 0). Ask for less, or choose another.','ada','seller.full');
INSERT INTO "events" VALUES(91,'2026-12-29 11:37:49.227000','system','peer.refreshed','seller','Its flavors: 1 changed',NULL,NULL);
INSERT INTO "events" VALUES(92,'2026-12-29 11:37:49.243000','ada','reservation.pending','res-1a2c1979f65b4f8be569037','Asking seller to reserve cpu 1, memory 16Gi, pods 55 of seller.spot','ada','seller.spot');
INSERT INTO "events" VALUES(93,'2026-12-29 11:37:49.253000','system','reservation.held','res-1a2c1979f65b4f8be569037','cpu 1, memory 16Gi, pods 55 of seller.spot, held until 2026-12-29T12:37:49Z','ada','seller.spot');
INSERT INTO "events" VALUES(94,'2026-12-29 11:37:49.373000','ada','reservation.pending','res-1a2c197a03fdc9724eed890','Asking seller to reserve cpu 2, memory 4Gi, pods 5 of seller.pool','ada','seller.pool');
INSERT INTO "events" VALUES(95,'2026-12-29 11:37:49.397000','system','reservation.pending','res-1a2c197a03fdc9724eed890','Asking seller to purchase cpu 2, memory 4Gi, pods 5 of seller.pool','ada','seller.pool');
INSERT INTO "events" VALUES(96,'2026-12-29 11:37:49.411000','system','contract.signed','con-1a2c197a04c6a53b270c785','cpu 2, memory 4Gi, pods 5 of seller.pool at 0.20 EUR per hour, until 2027-01-28T11:37:49Z','ada','seller.pool');
INSERT INTO "events" VALUES(97,'2026-12-29 11:37:49.411000','system','reservation.purchased','res-1a2c197a03fdc9724eed890','cpu 2, memory 4Gi, pods 5 of seller.pool, as con-1a2c197a04c6a53b270c785','ada','seller.pool');
INSERT INTO "events" VALUES(98,'2026-12-29 11:37:49.417000','ada','allocation.requested','alloc-4cf83d21140f71308e28c79','cpu 2, memory 4Gi, pods 5 of con-1a2c197a04c6a53b270c785','ada',NULL);
INSERT INTO "events" VALUES(99,'2026-12-29 11:37:49.637000','system','allocation.provisioning','alloc-4cf83d21140f71308e28c79','Waiting for the seller''s operator','ada',NULL);
INSERT INTO "events" VALUES(100,'2026-12-29 11:37:50.459000','system','allocation.provisioning','alloc-4cf83d21140f71308e28c79','Waiting for the seller''s cluster to put the quota in force','ada',NULL);
INSERT INTO "events" VALUES(101,'2026-12-29 11:37:50.915000','system','allocation.active','alloc-4cf83d21140f71308e28c79','The namespace broker-con-1a2c197a04c6a53b270c785 at https://127.0.0.1:24534 is yours to use','ada',NULL);
INSERT INTO "events" VALUES(102,'2026-12-29 11:37:50.971000','ada','reservation.pending','res-1a2c197a67bac884bc1bda6','Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far','ada','seller.far');
INSERT INTO "events" VALUES(103,'2026-12-29 11:37:50.986000','system','reservation.pending','res-1a2c197a67bac884bc1bda6','Asking seller to purchase cpu 1, memory 2Gi, pods 6 of seller.far','ada','seller.far');
INSERT INTO "events" VALUES(104,'2026-12-29 11:37:50.998000','system','contract.signed','con-1a2c197a6816afef084a32d','cpu 1, memory 2Gi, pods 6 of seller.far at 43.75 USD per month, until 2027-01-28T11:37:50Z','ada','seller.far');
INSERT INTO "events" VALUES(105,'2026-12-29 11:37:50.998000','system','reservation.purchased','res-1a2c197a67bac884bc1bda6','cpu 1, memory 2Gi, pods 6 of seller.far, as con-1a2c197a6816afef084a32d','ada','seller.far');
INSERT INTO "events" VALUES(106,'2026-12-29 11:37:51.005000','ada','reservation.pending','res-1a2c197a69e70d7706c4069','Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far','ada','seller.far');
INSERT INTO "events" VALUES(107,'2026-12-29 11:37:51.028000','system','reservation.pending','res-1a2c197a69e70d7706c4069','Asking seller to purchase cpu 1, memory 2Gi, pods 6 of seller.far','ada','seller.far');
INSERT INTO "events" VALUES(108,'2026-12-29 11:37:51.043000','system','contract.signed','con-1a2c197a6aa5f2ac2afbf1f','cpu 1, memory 2Gi, pods 6 of seller.far at 43.75 USD per month, until 2027-01-28T11:37:51Z','ada','seller.far');
INSERT INTO "events" VALUES(109,'2026-12-29 11:37:51.043000','system','reservation.purchased','res-1a2c197a69e70d7706c4069','cpu 1, memory 2Gi, pods 6 of seller.far, as con-1a2c197a6aa5f2ac2afbf1f','ada','seller.far');
INSERT INTO "events" VALUES(110,'2026-12-29 11:37:51.053000','ada','reservation.renewing','res-1a2c197a67bac884bc1bda6','Asking seller to renew con-1a2c197a6816afef084a32d','ada','seller.far');
INSERT INTO "events" VALUES(111,'2026-12-29 11:37:51.061000','system','reservation.unanswered','res-1a2c197a67bac884bc1bda6','The outcome of the renew at seller is unknown: the connection was lost before the answer. It is asked again.','ada','seller.far');
INSERT INTO "events" VALUES(112,'2026-12-29 11:37:51.070000','ada','contract.ending','con-1a2c197a6aa5f2ac2afbf1f','Released. Its capacity returns once it is free','ada','seller.far');
INSERT INTO "events" VALUES(113,'2026-12-29 11:37:51.070000','ada','reservation.released','res-1a2c197a69e70d7706c4069','Released by ada','ada','seller.far');
INSERT INTO "events" VALUES(114,'2026-12-29 11:37:51.084000','system','reservation.unanswered','res-1a2c197a69e70d7706c4069','The outcome of the release at seller is unknown: the connection was lost before the answer. It is asked again.','ada','seller.far');
INSERT INTO "events" VALUES(115,'2026-12-29 11:37:51.092000','ada','reservation.pending','res-1a2c197a6f49e59ee2afd8e','Asking seller to reserve cpu 1, memory 4Gi, pods 3 of seller.pool','ada','seller.pool');
INSERT INTO "events" VALUES(116,'2026-12-29 11:37:51.110000','system','reservation.pending','res-1a2c197a6f49e59ee2afd8e','Asking seller to purchase cpu 1, memory 4Gi, pods 3 of seller.pool','ada','seller.pool');
INSERT INTO "events" VALUES(117,'2026-12-29 11:37:51.123000','system','reservation.unanswered','res-1a2c197a6f49e59ee2afd8e','The outcome of the purchase at seller is unknown: the connection was lost before the answer. It is asked again.','ada','seller.pool');
INSERT INTO "events" VALUES(118,'2026-12-29 11:37:51.128000','ada','reservation.pending','res-1a2c197a71890eb7bbc8528','Asking seller to reserve cpu 1, memory 4Gi, pods 3 of seller.pool','ada','seller.pool');
INSERT INTO "events" VALUES(119,'2026-12-29 11:37:51.139000','system','reservation.unanswered','res-1a2c197a71890eb7bbc8528','The outcome of the reserve at seller is unknown: the connection was lost before the answer. It is asked again.','ada','seller.pool');
CREATE TABLE facts (
	id TEXT NOT NULL, 
	value TEXT NOT NULL, 
	CONSTRAINT facts_pk PRIMARY KEY (id)
);
INSERT INTO "facts" VALUES('node-id','buyer');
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
INSERT INTO "flavors" VALUES('local.pool','local','pool','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"1.60","currency":"EUR","period":"hour"},"labels":{},"forSale":true}','2026-12-29 11:37:47.748000','K8Slice','amd64',NULL,NULL,NULL,'',NULL,1.0e+200,'EUR',1.6,1.45454545454545454419e-02,0.0001,4.65661287307739283616e-11,1.45454545454545454419e-02,1.6,1.6,'declared',1,1,1,1,1,1,1,1,1,1,1,1);
INSERT INTO "flavors" VALUES('local.shrunk','local','shrunk','{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"2","memory":"32Gi","pods":110},"minimum":{},"step":{},"labels":{},"forSale":true}','2026-12-29 11:37:48.726000','K8Slice','amd64',NULL,NULL,NULL,'',NULL,1.0e+200,NULL,1.0e+200,1.0e+200,1.0e+100,1.0e+100,1.0e+100,1.0e+100,1.0e+100,'declared',1,1,1,1,1,1,1,1,1,1,1,1);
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
CREATE TABLE heartbeats (
	id TEXT NOT NULL, 
	at DATETIME NOT NULL, 
	CONSTRAINT heartbeats_pk PRIMARY KEY (id)
);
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
INSERT INTO "holds" VALUES('hold-1a2c1979bc3deedda723f80','seller.far','ada','sold',NULL,NULL,1000,2147483648,6,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2c1979c253ad2b23bc709','seller.far','ada','sold',NULL,NULL,1000,2147483648,6,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2c1979c6f4259727bcf7e','seller.pool','ada','sold',NULL,NULL,1000,4294967296,3,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2c1979c8d19c214b4434c','seller.far','ada','held','2026-12-29 12:37:48.452000',NULL,1000,2147483648,6,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2c1979c8ec063c720be27','local.pool','ada','held','2026-12-29 12:37:48.429000',NULL,1000,2147483648,6,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2c1979c8ec23f4048419e','seller.pool','ada','held','2026-12-29 12:37:48.460000',NULL,1000,4294967296,3,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2c1979cc728778723ad31','seller.far','ada','sold',NULL,NULL,1000,2147483648,6,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2c1979cc81bbf23463584','local.pool','ada','sold',NULL,NULL,1000,2147483648,6,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2c1979cc8cd8c13bfa150','seller.pool','ada','sold',NULL,NULL,1000,4294967296,3,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2c1979cfea8fe83123ab9','local.pool','bob','sold',NULL,NULL,1000,2147483648,6,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2c1979d59c15b89741f63','local.shrunk','ada','sold',NULL,NULL,3000,25769803776,82,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2c1979d6233ec70bf6d16','local.withdrawn','ada','sold',NULL,NULL,3000,25769803776,82,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2c1979d67d916fa6a569d','seller.shrunk','ada','sold',NULL,NULL,3000,25769803776,82,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2c1979d8cc6cbad9d937e','seller.repriced','ada','sold',NULL,NULL,3000,25769803776,82,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2c1979db0fc865144ade6','local.pool','ada','sold',NULL,NULL,3000,6442450944,20,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2c1979f65f1971a85d125','offline.spot','ada','released',NULL,'2026-12-29 11:37:49.162000',1000,17179869184,55,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2c1979f73b2005b017283','seller.deleted','ada','released',NULL,'2026-12-29 11:37:49.181000',1000,17179869184,55,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2c1979f8d240585fcc936','seller.full','ada','released',NULL,'2026-12-29 11:37:49.214000',1000,17179869184,55,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2c1979fbc63533d6a2827','seller.spot','ada','held','2026-12-29 12:37:49.253000',NULL,1000,17179869184,55,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2c197a03f3c79d740e6f9','seller.pool','ada','sold',NULL,NULL,2000,4294967296,5,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2c197a67b03313d38f938','seller.far','ada','sold',NULL,NULL,1000,2147483648,6,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2c197a69ed1fd675776e5','seller.far','ada','sold',NULL,NULL,1000,2147483648,6,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2c197a6f4b71dfe9c6c01','seller.pool','ada','held',NULL,NULL,1000,4294967296,3,0,0,0);
INSERT INTO "holds" VALUES('hold-1a2c197a71816e9b1d18a7b','seller.pool','ada','held',NULL,NULL,1000,4294967296,3,0,0,0);
CREATE TABLE namespace_limits (
	id TEXT NOT NULL, 
	limits TEXT NOT NULL, 
	CONSTRAINT namespace_limits_pk PRIMARY KEY (id)
);
INSERT INTO "namespace_limits" VALUES('team','{"cpu":"32"}');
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
INSERT INTO "peers" VALUES('seller','http://127.0.0.1:44105','gAAAAABrM5uM5VqFV4OPjvAjm9xj0v3_fAjFae4uZ6eOOaJiGMdo4F4AeYP-pElhpkoDhdY_4YrW1tHOdQPlhyo4w81-d3qxqZzcddglBXzXH5XJ8pNY32G67241Dy65jirCM7ongBk8',NULL,0,'declared','2026-12-29 11:37:48.139000','seller',1,'ok','7 flavors',16.9,'2026-12-29 11:37:48.990000','2026-12-29 11:37:48.990000',NULL,5,'2026-12-29T11:37:16.222000+00:00');
INSERT INTO "peers" VALUES('silent','http://127.0.0.1:45999',NULL,NULL,0,'declared','2026-12-29 11:37:48.154000',NULL,0,'refused','it answered 503',NULL,'2026-12-29 11:37:48.990000',NULL,NULL,0,NULL);
INSERT INTO "peers" VALUES('offline','http://127.0.0.1:14538','gAAAAABrM5uMPZyAdjw6FvMHeF7hDYIliysx_Pcw1TCEZ1UGzcTvwBT81rOCcjIOZFt07mRFvpiCCZfr4AB7Qy-aafScvl7sgQivtfREQQNT340AwEbO6ilHDvKj8RX4Cl_1xBa0IQOs',NULL,0,'declared','2026-12-29 11:37:48.965000','offline',1,'ok','1 flavor',14.7,'2026-12-29 11:37:48.990000','2026-12-29 11:37:48.990000','"4c80cba7120c72516229e73c94769796"',1,NULL);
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
INSERT INTO "pools" VALUES('local.pool','[5000, 10737418240, 32, 0, 0, 0]',1,1,5,'2026-12-29 11:37:47.748000',16000,34359738368,110,0,0,0,6000,12884901888,38,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0);
INSERT INTO "pools" VALUES('seller.far','[5000, 10737418240, 30, 0, 0, 0]',1,1,7,'2026-12-29 11:37:48.196000',16000,34359738368,110,0,0,0,6000,12884901888,36,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0);
INSERT INTO "pools" VALUES('seller.pool','[4000, 12884901888, 11, 0, 0, 0]',3,1,8,'2026-12-29 11:37:48.616000',32000,137438953472,110,0,0,0,7000,25769803776,20,0,0,0,0,0,0,0,0,0,1000,4294967296,3,0,0,0);
INSERT INTO "pools" VALUES('local.shrunk','[3000, 25769803776, 82, 0, 0, 0]',0,1,3,'2026-12-29 11:37:48.726000',2000,34359738368,110,0,0,0,3000,25769803776,82,0,0,0,1000,0,0,0,0,0,0,0,0,0,0,0);
INSERT INTO "pools" VALUES('local.withdrawn','[3000, 25769803776, 82, 0, 0, 0]',0,0,3,'2026-12-29 11:37:48.731000',0,0,0,0,0,0,3000,25769803776,82,0,0,0,3000,25769803776,82,0,0,0,0,0,0,0,0,0);
INSERT INTO "pools" VALUES('seller.repriced','[3000, 25769803776, 82, 0, 0, 0]',0,1,2,'2026-12-29 11:37:48.616000',4000,34359738368,110,0,0,0,3000,25769803776,82,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0);
INSERT INTO "pools" VALUES('seller.shrunk','[3000, 25769803776, 82, 0, 0, 0]',0,1,3,'2026-12-29 11:37:48.990000',2000,34359738368,110,0,0,0,3000,25769803776,82,0,0,0,1000,0,0,0,0,0,0,8589934592,28,0,0,0);
INSERT INTO "pools" VALUES('offline.spot','[0, 0, 0, 0, 0, 0]',0,1,3,'2026-12-29 11:37:48.990000',2000,34359738368,110,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0);
INSERT INTO "pools" VALUES('seller.deleted','[0, 0, 0, 0, 0, 0]',0,0,4,'2026-12-29 11:37:48.990000',2000,34359738368,110,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0);
INSERT INTO "pools" VALUES('seller.full','[0, 0, 0, 0, 0, 0]',0,1,4,'2026-12-29 11:37:49.227000',2000,34359738368,110,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,2000,34359738368,110,0,0,0);
INSERT INTO "pools" VALUES('seller.spot','[0, 0, 0, 0, 0, 0]',1,1,2,'2026-12-29 11:37:48.990000',2000,34359738368,110,0,0,0,1000,17179869184,55,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0);
CREATE TABLE receipts (
	id TEXT NOT NULL, 
	fingerprint TEXT, 
	result TEXT, 
	refusal TEXT, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT receipts_pk PRIMARY KEY (id)
);
INSERT INTO "receipts" VALUES('6e484a2df1d97092e87784980819af95','8551a74f1e89e63388d9118a3673e3e6','gAAAAABrM5uMgtWPOSLOtOpvPO4toLv5cu--6wSLg02FC8Id1P3DBdjZcJbZU5qCyE8XxS3cx8wmBApTA4Im2zTT3Q7YpVyWHlIfJns1ksql5CZBtKyZg5cdAsffwefurbMDosPZk5xH',NULL,'2026-12-29 11:37:48.158000');
INSERT INTO "receipts" VALUES('5bb61de521d445418cee2cebf2e495f9','49e08094534ab14abbe1428bae25d68d','res-1a2c1979c6f2223b9b845b6',NULL,'2026-12-29 11:37:48.398000');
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
INSERT INTO "reservations" VALUES('res-1a2c1979bc236cf0f6e062c','ada','Purchased',NULL,NULL,NULL,NULL,'[1000, 0, 0, 0, 0, 0]',300,1,2592000,1,NULL,NULL,NULL,'seller.far','far','hold-1a2c1979bc3deedda723f80','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}','0.050942','2027-01-28 11:37:48.274000','con-1a2c1979bd7157ee55aae25','tx-c14e3bc462d226e79dd24b9b91207fbe',NULL,0,'bdbcaf4275f2994d',NULL,NULL,'{"cpu":"64"}',NULL,'2027-01-28 09:37:48.274000','2026-12-29 11:37:48.226000','2026-12-29 11:37:48.289000',NULL);
INSERT INTO "reservations" VALUES('res-1a2c1979c25896ead908d12','ada','Purchased',NULL,NULL,NULL,NULL,'[1000, 0, 0, 0, 0, 0]',300,1,2592000,1,NULL,NULL,NULL,'seller.far','far','hold-1a2c1979c253ad2b23bc709','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}','0.055137','2027-01-29 11:37:48.348000','con-1a2c1979c3033e9535bb6fb','tx-47580123465df40d9a5af81fff491801',NULL,0,'8826f000d1a7f590',NULL,NULL,'{"cpu":"64"}',NULL,'2027-01-29 09:37:48.348000','2026-12-29 11:37:48.324000','2026-12-29 11:37:48.393000',NULL);
INSERT INTO "reservations" VALUES('res-1a2c1979c6f2223b9b845b6','ada','Purchased',NULL,NULL,NULL,NULL,'[1000, 0, 0, 0, 0, 0]',300,1,2592000,1,NULL,NULL,NULL,'seller.pool','pool','hold-1a2c1979c6f4259727bcf7e','[1000, 4294967296, 3, 0, 0, 0]','{"amount":"0.10","currency":"EUR","period":"hour"}','0.10','2027-01-28 11:37:48.417000','con-1a2c1979c7696f2c80a7415','tx-dc4a4137f15cb3a35c37912fbb422eaa',NULL,0,'6ebad91c9562dbd1',NULL,NULL,'{"cpu":"64"}',NULL,'2027-01-28 09:37:48.417000','2026-12-29 11:37:48.398000','2026-12-29 11:37:48.423000',NULL);
INSERT INTO "reservations" VALUES('res-1a2c1979c8d55893bf41d8d','ada','Held',NULL,NULL,'res-1a2c1979c8dbda658c04547',NULL,'[1000, 0, 0, 0, 0, 0]',3600,0,2592000,1,NULL,NULL,NULL,'seller.far','far','hold-1a2c1979c8d19c214b4434c','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}','0.055137','2026-12-29 12:37:48.452000',NULL,'tx-938c908128514ed09124bced0dc81230',NULL,0,'47f56bbcbed13724',NULL,NULL,'{"cpu":"64"}',NULL,'2026-12-29 12:37:48.452000','2026-12-29 11:37:48.429000','2026-12-29 11:37:48.452000',NULL);
INSERT INTO "reservations" VALUES('res-1a2c1979c8d85e995dcbb39','ada','Held',NULL,NULL,'res-1a2c1979c8dbda658c04547',NULL,'[1000, 0, 0, 0, 0, 0]',3600,0,2592000,1,NULL,NULL,NULL,'local.pool','pool','hold-1a2c1979c8ec063c720be27','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"0.10","currency":"EUR","period":"hour"}','0.10','2026-12-29 12:37:48.429000',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'2026-12-29 12:37:48.429000','2026-12-29 11:37:48.429000','2026-12-29 11:37:48.429000',NULL);
INSERT INTO "reservations" VALUES('res-1a2c1979c8eeaa6f07d8835','ada','Held',NULL,NULL,'res-1a2c1979c8dbda658c04547',NULL,'[1000, 0, 0, 0, 0, 0]',3600,0,2592000,1,NULL,NULL,NULL,'seller.pool','pool','hold-1a2c1979c8ec23f4048419e','[1000, 4294967296, 3, 0, 0, 0]','{"amount":"0.10","currency":"EUR","period":"hour"}','0.10','2026-12-29 12:37:48.460000',NULL,'tx-95c46601bcc99aca9941628681b5b0cc',NULL,0,'47f56bbcbed13724',NULL,NULL,'{"cpu":"64"}',NULL,'2026-12-29 12:37:48.460000','2026-12-29 11:37:48.429000','2026-12-29 11:37:48.460000',NULL);
INSERT INTO "reservations" VALUES('res-1a2c1979c8dbda658c04547','ada','Held',NULL,'["res-1a2c1979c8d55893bf41d8d","res-1a2c1979c8d85e995dcbb39","res-1a2c1979c8eeaa6f07d8835"]',NULL,NULL,'[0, 0, 0, 0, 0, 0]',3600,0,2592000,1,NULL,NULL,NULL,'','','','[3000, 8589934592, 15, 0, 0, 0]',NULL,'0.255137','2026-12-29 12:37:48.429000',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-29 11:37:48.429000','2026-12-29 11:37:48.471000',NULL);
INSERT INTO "reservations" VALUES('res-1a2c1979cc747e2146b7436','ada','Purchased',NULL,NULL,'res-1a2c1979cc733cba8bcd0ac',NULL,'[1000, 0, 0, 0, 0, 0]',300,1,2592000,1,NULL,NULL,NULL,'seller.far','far','hold-1a2c1979cc728778723ad31','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}','0.055137','2027-01-28 11:37:48.519000','con-1a2c1979cd45ab5e0e2199c','tx-849aa5940f1e51749bf6ca62d3f37442',NULL,0,'ece2f939124ce365',NULL,NULL,'{"cpu":"64"}',NULL,'2027-01-28 09:37:48.519000','2026-12-29 11:37:48.487000','2026-12-29 11:37:48.525000',NULL);
INSERT INTO "reservations" VALUES('res-1a2c1979cc735e8ac08d8b8','ada','Purchased',NULL,NULL,'res-1a2c1979cc733cba8bcd0ac',NULL,'[1000, 0, 0, 0, 0, 0]',300,1,2592000,1,NULL,NULL,NULL,'local.pool','pool','hold-1a2c1979cc81bbf23463584','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"0.10","currency":"EUR","period":"hour"}','0.10','2027-01-28 11:37:48.511000','con-1a2c1979ce0f0a137c0c22e',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'2027-01-28 09:37:48.511000','2026-12-29 11:37:48.487000','2026-12-29 11:37:48.511000',NULL);
INSERT INTO "reservations" VALUES('res-1a2c1979cc89c80bb7993ea','ada','Purchased',NULL,NULL,'res-1a2c1979cc733cba8bcd0ac',NULL,'[1000, 0, 0, 0, 0, 0]',300,1,2592000,1,NULL,NULL,NULL,'seller.pool','pool','hold-1a2c1979cc8cd8c13bfa150','[1000, 4294967296, 3, 0, 0, 0]','{"amount":"0.10","currency":"EUR","period":"hour"}','0.10','2027-01-28 11:37:48.519000','con-1a2c1979cd4332094b6906c','tx-bcf0bf2da41b507f2bd356f19fddf482',NULL,0,'ece2f939124ce365',NULL,NULL,'{"cpu":"64"}',NULL,'2027-01-28 09:37:48.519000','2026-12-29 11:37:48.487000','2026-12-29 11:37:48.525000',NULL);
INSERT INTO "reservations" VALUES('res-1a2c1979cc733cba8bcd0ac','ada','Purchased',NULL,'["res-1a2c1979cc747e2146b7436","res-1a2c1979cc735e8ac08d8b8","res-1a2c1979cc89c80bb7993ea"]',NULL,NULL,'[0, 0, 0, 0, 0, 0]',300,1,2592000,1,NULL,NULL,NULL,'','','','[3000, 8589934592, 15, 0, 0, 0]',NULL,'0.255137','2027-01-28 11:37:48.511000',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-29 11:37:48.487000','2026-12-29 11:37:48.532000',NULL);
INSERT INTO "reservations" VALUES('res-1a2c1979cfec71df9b27ab7','bob','Purchased',NULL,NULL,NULL,NULL,'[1000, 0, 0, 0, 0, 0]',300,1,2592000,1,NULL,NULL,NULL,'local.pool','pool','hold-1a2c1979cfea8fe83123ab9','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"0.10","currency":"EUR","period":"hour"}','0.10','2027-01-28 11:37:48.542000','con-1a2c1979cfe137af621091c',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'2027-01-28 09:37:48.542000','2026-12-29 11:37:48.542000','2026-12-29 11:37:48.542000',NULL);
INSERT INTO "reservations" VALUES('res-1a2c1979d59613ca46cf3c5','ada','Purchased',NULL,NULL,NULL,NULL,'[3000, 0, 0, 0, 0, 0]',300,1,2592000,1,NULL,NULL,NULL,'local.shrunk','shrunk','hold-1a2c1979d59c15b89741f63','[3000, 25769803776, 82, 0, 0, 0]',NULL,NULL,'2027-01-28 11:37:48.633000','con-1a2c1979d59924e05f2263d',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'2027-01-28 09:37:48.633000','2026-12-29 11:37:48.633000','2026-12-29 11:37:48.633000',NULL);
INSERT INTO "reservations" VALUES('res-1a2c1979d62c26dfe42f575','ada','Purchased',NULL,NULL,NULL,NULL,'[3000, 0, 0, 0, 0, 0]',300,1,2592000,1,NULL,NULL,NULL,'local.withdrawn','withdrawn','hold-1a2c1979d6233ec70bf6d16','[3000, 25769803776, 82, 0, 0, 0]',NULL,NULL,'2027-01-28 11:37:48.641000','con-1a2c1979d625f0a0d44afd7',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'2027-01-28 09:37:48.641000','2026-12-29 11:37:48.641000','2026-12-29 11:37:48.641000',NULL);
INSERT INTO "reservations" VALUES('res-1a2c1979d67bf6b293a8ae3','ada','Purchased',NULL,NULL,NULL,NULL,'[3000, 0, 0, 0, 0, 0]',300,1,2592000,1,NULL,NULL,NULL,'seller.shrunk','shrunk','hold-1a2c1979d67d916fa6a569d','[3000, 25769803776, 82, 0, 0, 0]',NULL,NULL,'2027-01-28 11:37:48.665000','con-1a2c1979d6ec05efedde208','tx-005ecae1c27ae9ed82de8df7ebdda047',NULL,0,'f4c13f3cddb7d99d',NULL,NULL,'{"cpu":"64"}',NULL,'2027-01-28 09:37:48.665000','2026-12-29 11:37:48.647000','2026-12-29 11:37:48.671000',NULL);
INSERT INTO "reservations" VALUES('res-1a2c1979d8c944264e4dc49','ada','Purchased',NULL,NULL,NULL,NULL,'[3000, 0, 0, 0, 0, 0]',300,1,2592000,0,NULL,NULL,NULL,'seller.repriced','repriced','hold-1a2c1979d8cc6cbad9d937e','[3000, 25769803776, 82, 0, 0, 0]','{"amount":"1.50","currency":"EUR","period":"hour"}','1.50','2027-01-29 11:37:48.709000','con-1a2c1979d9b63cb223136aa','tx-d2c6178cbddaa43e1919bb73f0f9b54f',NULL,0,'a134b790a3d086a8',NULL,NULL,'{"cpu":"64"}',NULL,'2027-01-29 11:37:48.709000','2026-12-29 11:37:48.684000','2026-12-29 11:37:48.761000',NULL);
INSERT INTO "reservations" VALUES('res-1a2c1979daf8c38f7208028','ada','Purchased',NULL,NULL,NULL,NULL,'[3000, 0, 0, 0, 0, 0]',300,1,2592000,1,NULL,NULL,NULL,'local.pool','pool','hold-1a2c1979db0fc865144ade6','[3000, 6442450944, 20, 0, 0, 0]','{"amount":"0.30","currency":"EUR","period":"hour"}','0.30','2027-01-28 11:37:48.719000','con-1a2c1979db0064a8a3c7821',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,'2027-01-28 09:37:48.719000','2026-12-29 11:37:48.719000','2026-12-29 11:37:48.719000',NULL);
INSERT INTO "reservations" VALUES('res-1a2c1979f65b4f8be569037','ada','Held',NULL,NULL,NULL,'dis-1a2c1979eda914c0a312336','[1000, 0, 0, 0, 0, 0]',3600,0,2592000,1,NULL,NULL,NULL,'seller.spot','spot','hold-1a2c1979fbc63533d6a2827','[1000, 17179869184, 55, 0, 0, 0]','{"amount":"0.02","currency":"EUR","period":"hour"}','0.02','2026-12-29 12:37:49.253000',NULL,'tx-d5871c61d1b48ebc3e86dd2870e5a8ee',NULL,0,'cd76ca6bd76cbb78',NULL,'["offline","seller.deleted","seller.full cpu 1, memory 16Gi, pods 55"]','{"cpu":"64"}',NULL,'2026-12-29 12:37:49.253000','2026-12-29 11:37:49.156000','2026-12-29 11:37:49.253000',NULL);
INSERT INTO "reservations" VALUES('res-1a2c197a03fdc9724eed890','ada','Purchased',NULL,NULL,NULL,NULL,'[2000, 4294967296, 5, 0, 0, 0]',300,1,2592000,1,NULL,NULL,NULL,'seller.pool','pool','hold-1a2c197a03f3c79d740e6f9','[2000, 4294967296, 5, 0, 0, 0]','{"amount":"0.20","currency":"EUR","period":"hour"}','0.20','2027-01-28 11:37:49.404000','con-1a2c197a04c6a53b270c785','tx-585734408393ed8ad829bd91c7bb9dd4',NULL,0,'8ec2a80911add7e2',NULL,NULL,'{"cpu":"64"}',NULL,'2027-01-28 09:37:49.404000','2026-12-29 11:37:49.373000','2026-12-29 11:37:49.411000',NULL);
INSERT INTO "reservations" VALUES('res-1a2c197a67bac884bc1bda6','ada','Purchased',NULL,NULL,NULL,NULL,'[1000, 0, 0, 0, 0, 0]',300,1,2592000,1,NULL,NULL,NULL,'seller.far','far','hold-1a2c197a67b03313d38f938','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}','0.055137','2027-01-28 11:37:50.993000','con-1a2c197a6816afef084a32d','tx-6d05ab8338d6a1389f6056e5e789fde8','renew',1,'053eb75cbae2cd8b','{"expirationTime":"2027-01-29T11:37:50.993000Z","maxPrice":{"amount":"1.00","currency":"USD","period":"hour"}}',NULL,'{"cpu":"64"}','{"code":"peer-unreachable","detail":"The outcome of the renew at seller is unknown: the connection was lost before the answer. It is asked again.","peer":"seller"}','2026-12-29 11:37:51.311000','2026-12-29 11:37:50.971000','2026-12-29 11:37:51.053000',NULL);
INSERT INTO "reservations" VALUES('res-1a2c197a69e70d7706c4069','ada','Released',NULL,NULL,NULL,NULL,'[1000, 0, 0, 0, 0, 0]',300,1,2592000,1,NULL,NULL,NULL,'seller.far','far','hold-1a2c197a69ed1fd675776e5','[1000, 2147483648, 6, 0, 0, 0]','{"amount":"43.75","currency":"USD","period":"month"}','0.055137','2027-01-28 11:37:51.034000','con-1a2c197a6aa5f2ac2afbf1f','tx-8e3d9103e922ff40e5b29c2b9b4c7be8','release',1,'06415ef6fda8e8e3',NULL,NULL,'{"cpu":"64"}','{"code":"peer-unreachable","detail":"The outcome of the release at seller is unknown: the connection was lost before the answer. It is asked again.","peer":"seller"}','2026-12-29 11:37:51.334000','2026-12-29 11:37:51.005000','2026-12-29 11:37:51.070000','2026-12-29 11:37:51.070000');
INSERT INTO "reservations" VALUES('res-1a2c197a6f49e59ee2afd8e','ada','Pending',NULL,NULL,NULL,NULL,'[1000, 0, 0, 0, 0, 0]',300,1,2592000,1,NULL,NULL,NULL,'seller.pool','pool','hold-1a2c197a6f4b71dfe9c6c01','[1000, 4294967296, 3, 0, 0, 0]','{"amount":"0.10","currency":"EUR","period":"hour"}','0.10',NULL,NULL,'tx-153c2fd9e2880d9c129dfe8fcab1e12f','purchase',1,'8a689f722c09c2cb',NULL,NULL,'{"cpu":"64"}','{"code":"peer-unreachable","detail":"The outcome of the purchase at seller is unknown: the connection was lost before the answer. It is asked again.","peer":"seller"}','2026-12-29 11:37:51.373000','2026-12-29 11:37:51.092000','2026-12-29 11:37:51.110000',NULL);
INSERT INTO "reservations" VALUES('res-1a2c197a71890eb7bbc8528','ada','Pending',NULL,NULL,NULL,NULL,'[1000, 0, 0, 0, 0, 0]',3600,1,2592000,1,NULL,NULL,NULL,'seller.pool','pool','hold-1a2c197a71816e9b1d18a7b','[1000, 4294967296, 3, 0, 0, 0]','{"amount":"0.10","currency":"EUR","period":"hour"}','0.10',NULL,NULL,NULL,'reserve',1,'bb836384517c8e29',NULL,NULL,'{"cpu":"64"}','{"code":"peer-unreachable","detail":"The outcome of the reserve at seller is unknown: the connection was lost before the answer. It is asked again.","peer":"seller"}','2026-12-29 11:37:51.389000','2026-12-29 11:37:51.128000','2026-12-29 11:37:51.128000',NULL);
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
INSERT INTO "tokens" VALUES('ada','4ef6a728359b796c00a6407953c1f502122ec34135180f29b24a4b796f44eb0c','user',NULL,'{"cpu":"64"}','2026-12-29 11:37:48.158000');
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
INSERT INTO "sqlite_sequence" VALUES('events',119);
COMMIT;
