SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET transaction_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.accounts (
    id text NOT NULL COLLATE pg_catalog."C",
    used text NOT NULL,
    open_holds bigint NOT NULL
);
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.allocations (
    id text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    message text NOT NULL COLLATE pg_catalog."C",
    workload text,
    endpoints text NOT NULL,
    sealed_credentials text COLLATE pg_catalog."C",
    sealed_kubeconfig text COLLATE pg_catalog."C",
    token_expires_at timestamp with time zone,
    ends_at timestamp with time zone,
    due_at timestamp with time zone,
    busy_until timestamp with time zone,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    ended_at timestamp with time zone,
    contract text NOT NULL COLLATE pg_catalog."C",
    phase text NOT NULL,
    reason text COLLATE pg_catalog."C",
    server text COLLATE pg_catalog."C",
    namespace text COLLATE pg_catalog."C",
    accepted boolean NOT NULL,
    trying_since timestamp with time zone
);
CREATE TABLE public.blueprints (
    id text NOT NULL COLLATE pg_catalog."C",
    flavor text NOT NULL COLLATE pg_catalog."C",
    sealed_templates text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.candidate_solvers (
    id text NOT NULL COLLATE pg_catalog."C",
    candidate text NOT NULL COLLATE pg_catalog."C",
    solver_id text NOT NULL COLLATE pg_catalog."C",
    via text NOT NULL COLLATE pg_catalog."C",
    claimed_at timestamp with time zone
);
CREATE TABLE public.candidates (
    id text NOT NULL COLLATE pg_catalog."C",
    peer text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    offer text NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    type text NOT NULL COLLATE pg_catalog."C",
    architecture text COLLATE pg_catalog."C",
    gpu_model text COLLATE pg_catalog."C",
    country text COLLATE pg_catalog."C",
    category text COLLATE pg_catalog."C",
    terms text NOT NULL COLLATE pg_catalog."C",
    latency double precision,
    carbon double precision NOT NULL,
    currency text COLLATE pg_catalog."C",
    whole_cost double precision NOT NULL,
    least_cost double precision NOT NULL,
    cpu_cost double precision NOT NULL,
    memory_cost double precision NOT NULL,
    pods_cost double precision NOT NULL,
    storage_cost double precision NOT NULL,
    gpu_cost double precision NOT NULL,
    listed boolean NOT NULL,
    grain_cpu bigint NOT NULL,
    grain_memory bigint NOT NULL,
    grain_pods bigint NOT NULL,
    grain_storage bigint NOT NULL,
    grain_gpu bigint NOT NULL,
    grain_instances bigint NOT NULL,
    step_cpu bigint NOT NULL,
    step_memory bigint NOT NULL,
    step_pods bigint NOT NULL,
    step_storage bigint NOT NULL,
    step_gpu bigint NOT NULL,
    step_instances bigint NOT NULL
);
CREATE TABLE public.contracts (
    id text NOT NULL COLLATE pg_catalog."C",
    side text NOT NULL,
    phase text NOT NULL,
    owner text NOT NULL COLLATE pg_catalog."C",
    buyer text NOT NULL COLLATE pg_catalog."C",
    seller text NOT NULL COLLATE pg_catalog."C",
    candidate text NOT NULL COLLATE pg_catalog."C",
    flavor text NOT NULL COLLATE pg_catalog."C",
    offer text NOT NULL,
    hold text NOT NULL COLLATE pg_catalog."C",
    transaction text NOT NULL COLLATE pg_catalog."C",
    seller_contract text COLLATE pg_catalog."C",
    resources text NOT NULL,
    price text,
    cost_per_hour text,
    sealed_configuration text COLLATE pg_catalog."C",
    duration_seconds bigint NOT NULL,
    expires_at timestamp with time zone,
    warn_at timestamp with time zone,
    due_at timestamp with time zone,
    handed_over boolean NOT NULL,
    flag text COLLATE pg_catalog."C",
    end_reason text,
    created_at timestamp with time zone NOT NULL,
    changed_at timestamp with time zone,
    ended_at timestamp with time zone
);
CREATE TABLE public.discoveries (
    id text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    origin text COLLATE pg_catalog."C",
    request text NOT NULL,
    candidates text NOT NULL,
    has_more boolean NOT NULL,
    peers text NOT NULL,
    misses text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    due_at timestamp with time zone
);
CREATE TABLE public.events (
    id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    actor text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    detail text NOT NULL COLLATE pg_catalog."C",
    owner text COLLATE pg_catalog."C",
    candidate text COLLATE pg_catalog."C"
);
CREATE SEQUENCE public.events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.events_id_seq OWNED BY public.events.id;
CREATE TABLE public.facts (
    id text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.flavors (
    id text NOT NULL COLLATE pg_catalog."C",
    peer text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    offer text NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    type text NOT NULL COLLATE pg_catalog."C",
    architecture text COLLATE pg_catalog."C",
    gpu_model text COLLATE pg_catalog."C",
    country text COLLATE pg_catalog."C",
    category text COLLATE pg_catalog."C",
    terms text NOT NULL COLLATE pg_catalog."C",
    latency double precision,
    carbon double precision NOT NULL,
    currency text COLLATE pg_catalog."C",
    whole_cost double precision NOT NULL,
    least_cost double precision NOT NULL,
    cpu_cost double precision NOT NULL,
    memory_cost double precision NOT NULL,
    pods_cost double precision NOT NULL,
    storage_cost double precision NOT NULL,
    gpu_cost double precision NOT NULL,
    source text NOT NULL COLLATE pg_catalog."C",
    grain_cpu bigint NOT NULL,
    grain_memory bigint NOT NULL,
    grain_pods bigint NOT NULL,
    grain_storage bigint NOT NULL,
    grain_gpu bigint NOT NULL,
    grain_instances bigint NOT NULL,
    step_cpu bigint NOT NULL,
    step_memory bigint NOT NULL,
    step_pods bigint NOT NULL,
    step_storage bigint NOT NULL,
    step_gpu bigint NOT NULL,
    step_instances bigint NOT NULL
);
CREATE TABLE public.handovers (
    id text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    message text NOT NULL COLLATE pg_catalog."C",
    workload text,
    endpoints text NOT NULL,
    sealed_credentials text COLLATE pg_catalog."C",
    sealed_kubeconfig text COLLATE pg_catalog."C",
    token_expires_at timestamp with time zone,
    ends_at timestamp with time zone,
    due_at timestamp with time zone,
    busy_until timestamp with time zone,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    ended_at timestamp with time zone,
    phase text NOT NULL,
    cause text COLLATE pg_catalog."C",
    applied text NOT NULL,
    token_for text COLLATE pg_catalog."C",
    refresh_at timestamp with time zone
);
CREATE TABLE public.heartbeats (
    id text NOT NULL COLLATE pg_catalog."C",
    at timestamp with time zone NOT NULL
);
CREATE TABLE public.holds (
    id text NOT NULL COLLATE pg_catalog."C",
    pool text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL,
    expires_at timestamp with time zone,
    ended_at timestamp with time zone,
    amounts_cpu bigint NOT NULL,
    amounts_memory bigint NOT NULL,
    amounts_pods bigint NOT NULL,
    amounts_storage bigint NOT NULL,
    amounts_gpu bigint NOT NULL,
    amounts_instances bigint NOT NULL
);
CREATE TABLE public.namespace_limits (
    id text NOT NULL COLLATE pg_catalog."C",
    limits text NOT NULL
);
CREATE TABLE public.peers (
    id text NOT NULL COLLATE pg_catalog."C",
    url text NOT NULL COLLATE pg_catalog."C",
    sealed_token text COLLATE pg_catalog."C",
    ca_cert text COLLATE pg_catalog."C",
    allow_http boolean NOT NULL,
    source text NOT NULL COLLATE pg_catalog."C",
    created_at timestamp with time zone NOT NULL,
    node_id text COLLATE pg_catalog."C",
    extended boolean NOT NULL,
    outcome text,
    detail text NOT NULL COLLATE pg_catalog."C",
    latency_ms double precision,
    checked_at timestamp with time zone,
    seen_at timestamp with time zone,
    etag text COLLATE pg_catalog."C",
    revision bigint NOT NULL,
    contracts_mark text COLLATE pg_catalog."C"
);
CREATE TABLE public.pools (
    id text NOT NULL COLLATE pg_catalog."C",
    sold text NOT NULL,
    open_holds bigint NOT NULL,
    selling boolean NOT NULL,
    version bigint NOT NULL,
    restocked_at timestamp with time zone NOT NULL,
    capacity_cpu bigint NOT NULL,
    capacity_memory bigint NOT NULL,
    capacity_pods bigint NOT NULL,
    capacity_storage bigint NOT NULL,
    capacity_gpu bigint NOT NULL,
    capacity_instances bigint NOT NULL,
    used_cpu bigint NOT NULL,
    used_memory bigint NOT NULL,
    used_pods bigint NOT NULL,
    used_storage bigint NOT NULL,
    used_gpu bigint NOT NULL,
    used_instances bigint NOT NULL,
    overhang_cpu bigint NOT NULL,
    overhang_memory bigint NOT NULL,
    overhang_pods bigint NOT NULL,
    overhang_storage bigint NOT NULL,
    overhang_gpu bigint NOT NULL,
    overhang_instances bigint NOT NULL,
    elsewhere_cpu bigint NOT NULL,
    elsewhere_memory bigint NOT NULL,
    elsewhere_pods bigint NOT NULL,
    elsewhere_storage bigint NOT NULL,
    elsewhere_gpu bigint NOT NULL,
    elsewhere_instances bigint NOT NULL,
    CONSTRAINT pools_cpu_not_oversold CHECK (((used_cpu >= 0) AND (used_cpu <= (capacity_cpu + overhang_cpu)))),
    CONSTRAINT pools_gpu_not_oversold CHECK (((used_gpu >= 0) AND (used_gpu <= (capacity_gpu + overhang_gpu)))),
    CONSTRAINT pools_instances_not_oversold CHECK (((used_instances >= 0) AND (used_instances <= (capacity_instances + overhang_instances)))),
    CONSTRAINT pools_memory_not_oversold CHECK (((used_memory >= 0) AND (used_memory <= (capacity_memory + overhang_memory)))),
    CONSTRAINT pools_pods_not_oversold CHECK (((used_pods >= 0) AND (used_pods <= (capacity_pods + overhang_pods)))),
    CONSTRAINT pools_storage_not_oversold CHECK (((used_storage >= 0) AND (used_storage <= (capacity_storage + overhang_storage))))
);
CREATE TABLE public.receipts (
    id text NOT NULL COLLATE pg_catalog."C",
    fingerprint text COLLATE pg_catalog."C",
    result text COLLATE pg_catalog."C",
    refusal text,
    created_at timestamp with time zone NOT NULL
);
CREATE TABLE public.reservations (
    id text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    phase text NOT NULL,
    origin text COLLATE pg_catalog."C",
    items text,
    bundle text COLLATE pg_catalog."C",
    discovery text COLLATE pg_catalog."C",
    asked text NOT NULL,
    hold_seconds bigint NOT NULL,
    buy boolean NOT NULL,
    duration_seconds bigint NOT NULL,
    auto_renew boolean NOT NULL,
    max_cost_per_hour text,
    sealed_configuration text COLLATE pg_catalog."C",
    solver_id text COLLATE pg_catalog."C",
    candidate text NOT NULL COLLATE pg_catalog."C",
    flavor text NOT NULL COLLATE pg_catalog."C",
    hold text NOT NULL COLLATE pg_catalog."C",
    resources text NOT NULL,
    price text,
    cost_per_hour text,
    expires_at timestamp with time zone,
    contract text COLLATE pg_catalog."C",
    transaction text COLLATE pg_catalog."C",
    intent text,
    attempts bigint NOT NULL,
    request_id text COLLATE pg_catalog."C",
    renewal text,
    tried text,
    limits text,
    problem text,
    due_at timestamp with time zone,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    ended_at timestamp with time zone
);
CREATE TABLE public.sales (
    id text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    buyer text NOT NULL,
    candidate text NOT NULL COLLATE pg_catalog."C",
    flavor text NOT NULL COLLATE pg_catalog."C",
    price text,
    duration_seconds bigint NOT NULL,
    sealed_configuration text COLLATE pg_catalog."C",
    contract text NOT NULL COLLATE pg_catalog."C",
    created_at timestamp with time zone NOT NULL
);
CREATE TABLE public.sessions (
    id text NOT NULL COLLATE pg_catalog."C",
    token_hash text NOT NULL COLLATE pg_catalog."C",
    is_link boolean NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE public.solvers (
    id text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    origin text COLLATE pg_catalog."C",
    terms text NOT NULL,
    sealed_configuration text COLLATE pg_catalog."C",
    phase text NOT NULL,
    reason text NOT NULL COLLATE pg_catalog."C",
    message text NOT NULL COLLATE pg_catalog."C",
    discovery text COLLATE pg_catalog."C",
    claim text NOT NULL COLLATE pg_catalog."C",
    reservation text COLLATE pg_catalog."C",
    reservation_phase text COLLATE pg_catalog."C",
    contract text COLLATE pg_catalog."C",
    allocation text COLLATE pg_catalog."C",
    allocation_phase text COLLATE pg_catalog."C",
    queued_at timestamp with time zone NOT NULL,
    wait_until timestamp with time zone NOT NULL,
    refusals bigint NOT NULL,
    retry_at timestamp with time zone,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    ended_at timestamp with time zone
);
CREATE TABLE public.tokens (
    id text NOT NULL COLLATE pg_catalog."C",
    hash text NOT NULL COLLATE pg_catalog."C",
    role text NOT NULL,
    node_id text COLLATE pg_catalog."C",
    limits text,
    created_at timestamp with time zone NOT NULL
);
ALTER TABLE ONLY public.events ALTER COLUMN id SET DEFAULT nextval('public.events_id_seq'::regclass);
COPY public.accounts (id, used, open_holds) FROM stdin;
peer:oslo	[2000, 8589934592, 6, 0, 0, 0]	1
ada	[12500, 126701535232, 204, 0, 1, 1]	4
\.
COPY public.alembic_version (version_num) FROM stdin;
0001
\.
COPY public.allocations (id, owner, message, workload, endpoints, sealed_credentials, sealed_kubeconfig, token_expires_at, ends_at, due_at, busy_until, created_at, updated_at, ended_at, contract, phase, reason, server, namespace, accepted, trying_since) FROM stdin;
alloc-c7e056d314ca7f9769d3f65	ada	The seller seller refused: seller has no cluster to hand over: its operator has never run. Retry once `broker operator` runs there.	\N	[]	\N	\N	\N	\N	\N	\N	2016-01-12 15:37:49.481378+00	2016-01-12 15:37:49.789654+00	2016-01-12 15:37:49.789654+00	con-1a2add9ea6000bf1d59e9aa	Failed	not-supported	\N	\N	f	2016-01-12 15:37:49.481378+00
alloc-42c1df89662f7a9570132f7	ada	Waiting for the seller's operator	\N	[]	\N	\N	\N	\N	2016-01-12 15:37:51.544672+00	\N	2016-01-12 15:37:49.925176+00	2016-01-12 15:37:50.024423+00	\N	con-1a2add9ec57131a02220bd6	Provisioning	\N	\N	\N	t	2016-01-12 15:37:49.925176+00
\.
COPY public.blueprints (id, flavor, sealed_templates) FROM stdin;
8865766ae2dd934de04153977de8c866	cache	gAAAAABrLo3LFkV2WhFVKXRHuO-mGHciXU7byQOtjCFxGLJuZYP1ZkzBGXg8a1qpkZY_nbVr-gUJGG0peox3ZMDSUXuCXKeag3m0WdapcZOTBEYnR5J9o8QesKLv_4XTRFJJzkNRALFSFMwegxHBHskqfylyvC7LokwDc0lFGJJW036v6k9RIS2NEeA3N2htm2WRXDE5tZ1JYv734Xgit6alYaRnZFFgY8-Z0P2-PpBXgEtntJ3Ea3QGJj-inULbOyBfkYzGgXFsfX0LYTjeao3zeSs0W_KQuBEi-nLsiCDJ1E7Gh_kIlVUMReX3qBLn10lkmb6en2Y5mCQfxbBDkERTrdrTz_Zb7oCDzTmG-KS8QmSQ_U_CKx-1FS-NN82v92J8zkNgfL7ooc3K8aBTeid456ZNYRTiJgE78dMzR79x6M5kviYGc_oyJiFBtwnSb0lVdcuHV1LiW_aLImgBec0sfdQR35jLMm_GJo-1VXuMUbWm2oQ-F_oFDZDh9d_sbi6TsydiOqs9O8VvON1c9P_FibdEGpfIsrQRg9QuBU7HxDGlk5xD7OG5eKlMVAZgtviCtlltpwDRPH06yuOTLw7-bovL108xjYPkaZaUan6qcXNkx-_F31lCA1o1FWfsjFv-gePW2wwNve49kZWfJpLney3e3dlN8cbH61zXoPbDyibBdH5RWkXOYGFPOLQKZNTO3fk4eJGYIgLcLcAv3Z9VPqxFMzyjz0g2kr5ec9VnSvrGnXvNz4dciT0aMOUMWyt38lRY9EWp6L0_n0KvmJOm65uzr0mkG25ABCbcQLFWTwNnwu17O_ix0Hdh9kc1TdP5xBLi67ikFdgdZkZzB2Ea69qE8tAWhmqcW7z7aGTRJgvzMb0nixrBz7jUIf_Fk65z3lUsuTopZT3i_0uY8OuO5HsWywW1ltQXugRkUoaSEP-nATEwspmcDH_FcwKk3K9sXlC4aLi9VzKxkHScAyZ_NcClAS-Vfa_vY3Kh1n1ieqhEAJbqApz377GeAivX_YUESPggu3rByD4R1B9jtJCG74ESv9uuYaqNwnmlro19y1K_8cls1Ao9zHtGXtxoZHc9kwGIexHsUVYajlKGepV7CA-B-ehqvPVvD7eaNjvZ2N-0QM4zBAAlQYGBUCJPnWgxcBTfORgho54erS6uDXjT3fYyKllcsk7bvoyE8Q_SFPmTwkS9tHhDM14StX1nFj9EeEHWaP0X
\.
COPY public.candidate_solvers (id, candidate, solver_id, via, claimed_at) FROM stdin;
dis-1a2add9ecd31562c1ee2eb5/seller.far	seller.far	sol-1a2add9ecd31562c1ee2eb5	dis-1a2add9ecd31562c1ee2eb5	\N
dis-1a2add9ecd31562c1ee2eb5/local.pool	local.pool	sol-1a2add9ecd31562c1ee2eb5	dis-1a2add9ecd31562c1ee2eb5	\N
hold-1a2add9ee1187c00c699648	seller.far	sol-1a2add9ecd31562c1ee2eb5	hold-1a2add9ee1187c00c699648	2016-01-12 15:37:50.352705+00
\.
COPY public.candidates (id, peer, name, offer, updated_at, type, architecture, gpu_model, country, category, terms, latency, carbon, currency, whole_cost, least_cost, cpu_cost, memory_cost, pods_cost, storage_cost, gpu_cost, listed, grain_cpu, grain_memory, grain_pods, grain_storage, grain_gpu, grain_instances, step_cpu, step_memory, step_pods, step_storage, step_gpu, step_instances) FROM stdin;
seller.far	seller	far	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}	2016-01-12 15:37:47.63516+00	K8Slice	amd64	\N	\N	\N		\N	1e+200	USD	0.8821917808219178	0.008019925280199253	5.513698630136986e-05	2.5675160019365077e-11	0.008019925280199253	0.8821917808219178	0.8821917808219178	t	1	1	1	1	1	1	1	1	1	1	1	1
\.
COPY public.contracts (id, side, phase, owner, buyer, seller, candidate, flavor, offer, hold, transaction, seller_contract, resources, price, cost_per_hour, sealed_configuration, duration_seconds, expires_at, warn_at, due_at, handed_over, flag, end_reason, created_at, changed_at, ended_at) FROM stdin;
con-1a2add9e3cca1d6a87872a8	local	Active	ada	home	home	local.pool	pool	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110,"gpu":2},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{"zone":"a"},"forSale":true}	hold-1a2add9e3cc151b24509044	hold-1a2add9e3cc151b24509044	\N	[2000, 8589934592, 6, 0, 0, 0]	{"amount":"0.20","currency":"EUR","period":"hour"}	0.20	\N	0	\N	\N	\N	f	\N	\N	2016-01-12 15:37:47.724249+00	\N	\N
con-1a2add9e3eb7ef8bef3db57	local	Ended	ada	home	home	local.pool	pool	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110,"gpu":2},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{"zone":"a"},"forSale":true}	hold-1a2add9e3eb7f5e4b59d0ea	hold-1a2add9e3eb7f5e4b59d0ea	\N	[1000, 4294967296, 3, 0, 0, 0]	{"amount":"0.10","currency":"EUR","period":"hour"}	0.10	\N	2592000	2016-02-11 15:37:47.754874+00	\N	\N	f	\N	released	2016-01-12 15:37:47.754874+00	2016-01-12 15:37:47.769294+00	2016-01-12 15:37:47.769294+00
con-1a2add9e937981215d89a23	bought	Active	ada	home	seller	seller.far	far	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}	hold-1a2add9e91d8972ced821b4	tx-288e82cab78e2c5577f4d50ae31dc8d2	con-1a2add9e937981215d89a23	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	0.055137	\N	3600	2016-01-12 16:37:49.1652+00	2016-01-12 16:22:49.17065+00	\N	f	\N	\N	2016-01-12 15:37:49.186998+00	\N	\N
con-1a2add9ea0dea5eb3d18579	local	Active	ada	home	home	local.shrunk	shrunk	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"4","memory":"32Gi","pods":110},"minimum":{},"step":{},"labels":{},"forSale":true}	hold-1a2add9ea0d5472c1e6cc90	hold-1a2add9ea0d5472c1e6cc90	\N	[4000, 34359738368, 110, 0, 0, 0]	\N	\N	\N	0	\N	\N	\N	f	\N	\N	2016-01-12 15:37:49.324619+00	\N	\N
con-1a2add9ea6000bf1d59e9aa	bought	Active	ada	home	seller	seller.far	far	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}	hold-1a2add9ea47f66e58a7f0bf	tx-b6f4658594ef6ee6b2c40628431c2351	con-1a2add9ea6000bf1d59e9aa	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	0.055137	\N	0	\N	\N	\N	f	\N	\N	2016-01-12 15:37:49.461087+00	\N	\N
con-1a2add9ec57131a02220bd6	local	Active	ada	home	home	local.cache	cache	{"type":"Service","capacity":{"instances":3},"minimum":{},"step":{},"labels":{},"service":{"name":"cache","description":"","category":"","tags":[],"configurationSchema":{"type":"object","properties":{"password":{"type":"string"},"user":{"type":"string"}},"required":["password","user"],"additionalProperties":false}},"forSale":true}	hold-1a2add9ec57f3e300aab6c9	hold-1a2add9ec57f3e300aab6c9	\N	[0, 0, 0, 0, 0, 1]	\N	\N	gAAAAABrLo3NIguBCxWhUvlxULbtjBrlkJdc1l2Ft000VAabZXmidgDteocMjUJUF39cHfoPCdi8xTyRz-pSELHFpESe7iN6fCDac72gYsdXaHY8vb8VxLEux1UH8sREeqPB22Ca195hFrTyb2wae7GZdvG8H11UbHPcwahlBGIY-VOq85C9tX8=	0	\N	\N	\N	t	\N	\N	2016-01-12 15:37:49.908249+00	\N	\N
con-1a2add9ee2367e174d4a132	bought	Active	ada	home	seller	seller.far	far	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}	hold-1a2add9ee1187c00c699648	tx-cc962aaad335f54790e70b6b870501f0	con-1a2add9ee2367e174d4a132	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	0.055137	\N	2592000	2016-02-11 15:37:50.405515+00	2016-02-11 14:37:50.405515+00	\N	f	\N	\N	2016-01-12 15:37:50.417827+00	\N	\N
con-1a2add9f160db02570b079b	sold	Active	peer:oslo	oslo	home	local.pool	pool	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110,"gpu":2},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{"zone":"a"},"forSale":true}	tx-d0f7f8168a08c0820e6c70725bc75f2d	tx-d0f7f8168a08c0820e6c70725bc75f2d	\N	[1000, 4294967296, 3, 0, 0, 0]	{"amount":"0.10","currency":"EUR","period":"hour"}	0.10	\N	31536000	2017-01-11 15:37:51.223486+00	2017-01-11 14:37:51.223486+00	2017-01-11 15:37:51.223486+00	f	\N	\N	2016-01-12 15:37:51.223486+00	\N	\N
\.
COPY public.discoveries (id, owner, origin, request, candidates, has_more, peers, misses, created_at, updated_at, due_at) FROM stdin;
dis-1a2add9ecd31562c1ee2eb5	ada	\N	{"selector":{"type":"K8Slice","cpu":"1","sort":"cost"},"timeoutSeconds":5.0,"subscribe":false,"maxCandidates":20,"solverID":"sol-1a2add9ecd31562c1ee2eb5"}	["seller.far","local.pool"]	f	[{"name":"seller","outcome":"ok","detail":"1 flavor"}]	[{"candidate":"local.shrunk","lacks":[{"constraint":"forSale","asked":"true","found":"false"}]}]	2016-01-12 15:37:50.092014+00	2016-01-12 15:37:50.330451+00	\N
dis-1a2add9e39653e76b77c9c5	admin	\N	{"selector":{"type":"K8Slice","cpu":"1","sort":"cost"},"timeoutSeconds":5.0,"subscribe":true,"maxCandidates":100}	["seller.far","local.pool"]	f	[{"name":"seller","outcome":"ok","detail":"1 flavor"}]	[{"candidate":"local.shrunk","lacks":[{"constraint":"forSale","asked":"true","found":"false"}]}]	2016-01-12 15:37:47.667509+00	2016-01-12 15:37:51.127181+00	2016-01-12 15:37:51.327181+00
dis-1a2add9eea155c3d99de31d	ada	\N	{"selector":{"type":"K8Slice","cpu":"1000","sort":"cost"},"timeoutSeconds":5.0,"subscribe":false,"maxCandidates":20,"solverID":"sol-1a2add9eea155c3d99de31d"}	[]	f	[{"name":"seller","outcome":"ok","detail":"1 flavor"}]	[{"candidate":"local.pool","lacks":[{"constraint":"cpu","asked":"1000","free":"26500m"}]},{"candidate":"seller.far","lacks":[{"constraint":"cpu","asked":"1000","free":"11"}]},{"candidate":"local.shrunk","lacks":[{"constraint":"forSale","asked":"true","found":"false"}]}]	2016-01-12 15:37:50.645127+00	2016-01-12 15:37:51.342485+00	\N
\.
COPY public.events (id, at, actor, type, subject, detail, owner, candidate) FROM stdin;
52	2016-01-12 15:37:50.384549+00	system	reservation.pending	res-1a2add9ecd3d861e656f223	Asking seller to purchase cpu 1, memory 2Gi, pods 6 of seller.far	ada	seller.far
58	2016-01-12 15:37:50.699631+00	system	solver.reserving	sol-1a2add9eea155c3d99de31d	No candidate matches. The nearest is local.pool (cpu: asked 1000, free 28500m). It has its place in the line.	ada	\N
53	2016-01-12 15:37:50.417827+00	system	contract.signed	con-1a2add9ee2367e174d4a132	cpu 1, memory 2Gi, pods 6 of seller.far at 43.75 USD per month, until 2027-01-24T15:37:50Z	ada	seller.far
54	2016-01-12 15:37:50.417827+00	system	reservation.purchased	res-1a2add9ecd3d861e656f223	cpu 1, memory 2Gi, pods 6 of seller.far, as con-1a2add9ee2367e174d4a132	ada	seller.far
60	2016-01-12 15:37:51.177996+00	admin	token.created	oslo	Created with the role peer	\N	\N
55	2016-01-12 15:37:50.426611+00	system	solver.solved	sol-1a2add9ecd31562c1ee2eb5	Bought cpu 1, memory 2Gi, pods 6 as con-1a2add9ee2367e174d4a132. Turn establishPeering on to have it handed over.	ada	\N
61	2016-01-12 15:37:51.187884+00	peer:oslo	sale.held	tx-9d6e20ae3f64f6f7f4ee19d0e1737fd0	cpu 1, memory 4Gi, pods 3 of pool, held until 2026-12-25T15:42:51Z	peer:oslo	local.pool
67	2016-01-12 15:37:51.363128+00	system	solver.waiting	sol-1a2add9eea155c3d99de31d	No candidate matches. The nearest is local.pool (cpu: asked 1000, free 26500m).	ada	\N
57	2016-01-12 15:37:50.645127+00	ada	discovery.created	dis-1a2add9eea155c3d99de31d	No candidate matches. The nearest is local.pool (cpu: asked 1000, free 28500m).	ada	\N
64	2016-01-12 15:37:51.235274+00	ada	reservation.pending	res-1a2add9f183d6d3da2cc73d	Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far	ada	seller.far
59	2016-01-12 15:37:51.133947+00	system	solver.waiting	sol-1a2add9eea155c3d99de31d	No candidate matches. The nearest is local.pool (cpu: asked 1000, free 28500m).	ada	\N
62	2016-01-12 15:37:51.198443+00	peer:oslo	sale.held	tx-d0f7f8168a08c0820e6c70725bc75f2d	cpu 1, memory 4Gi, pods 3 of pool, held until 2026-12-25T15:42:51Z	peer:oslo	local.pool
66	2016-01-12 15:37:51.342485+00	system	discovery.changed	dis-1a2add9eea155c3d99de31d	No candidate matches. The nearest is local.pool (cpu: asked 1000, free 26500m).	ada	\N
63	2016-01-12 15:37:51.223486+00	peer:oslo	contract.signed	con-1a2add9f160db02570b079b	cpu 1, memory 4Gi, pods 3 of local.pool at 0.10 EUR per hour, until 2027-12-25T15:37:51Z	peer:oslo	local.pool
1	2016-01-12 15:37:47.338506+00	admin	peer.added	seller	Called at http://127.0.0.1:39173	\N	\N
2	2016-01-12 15:37:47.355824+00	admin	rate.changed	USD	1 USD is 0.92 EUR	\N	\N
3	2016-01-12 15:37:47.386851+00	admin	namespace.limited	team	Limits set to {'cpu': '32', 'gpu': 2}	namespace:team	\N
4	2016-01-12 15:37:47.421708+00	admin	flavor.created	pool	Offers cpu 32, memory 128Gi, pods 110, gpu 2	\N	local.pool
5	2016-01-12 15:37:47.458335+00	admin	flavor.created	shrunk	Offers cpu 4, memory 32Gi, pods 110	\N	local.shrunk
6	2016-01-12 15:37:47.467419+00	system	blueprint.created	cache	Deploys 4 objects	\N	\N
7	2016-01-12 15:37:47.498401+00	system	flavor.created	cache	Offers instances 3	\N	local.cache
8	2016-01-12 15:37:47.565499+00	admin	token.created	eye	Created with the role viewer	\N	\N
9	2016-01-12 15:37:47.570834+00	admin	session.opened	admin	Signed in to the console	admin	\N
10	2016-01-12 15:37:47.63516+00	system	peer.refreshed	seller	Its flavors: 1 new	\N	\N
11	2016-01-12 15:37:47.63516+00	system	peer.answered	seller	ok: 1 flavor	\N	\N
12	2016-01-12 15:37:47.667509+00	admin	discovery.created	dis-1a2add9e39653e76b77c9c5	3 candidates match.	admin	\N
13	2016-01-12 15:37:47.688636+00	admin	token.created	ada	Created with the role user	\N	\N
14	2016-01-12 15:37:47.724249+00	ada	contract.signed	con-1a2add9e3cca1d6a87872a8	cpu 2, memory 8Gi, pods 6 of local.pool at 0.20 EUR per hour, with no end	ada	local.pool
15	2016-01-12 15:37:47.724249+00	ada	reservation.purchased	res-1a2add9e3cc0dcdde90e4bb	cpu 2, memory 8Gi, pods 6 of local.pool, as con-1a2add9e3cca1d6a87872a8	ada	local.pool
16	2016-01-12 15:37:47.73428+00	ada	reservation.held	res-1a2add9e3d6d7e289fd66a0	cpu 500m, memory 64Gi, pods 55, gpu 1 of local.pool, held until 2026-12-25T15:42:47Z	ada	local.pool
17	2016-01-12 15:37:47.754874+00	ada	contract.signed	con-1a2add9e3eb7ef8bef3db57	cpu 1, memory 4Gi, pods 3 of local.pool at 0.10 EUR per hour, until 2027-01-24T15:37:47Z	ada	local.pool
18	2016-01-12 15:37:47.754874+00	ada	reservation.purchased	res-1a2add9e3eb2bf38ed21a43	cpu 1, memory 4Gi, pods 3 of local.pool, as con-1a2add9e3eb7ef8bef3db57	ada	local.pool
19	2016-01-12 15:37:47.769294+00	ada	contract.ended	con-1a2add9e3eb7ef8bef3db57	Released: cpu 1, memory 4Gi, pods 3 returned	ada	local.pool
20	2016-01-12 15:37:47.769294+00	ada	reservation.released	res-1a2add9e3eb2bf38ed21a43	Released by ada	ada	local.pool
21	2016-01-12 15:37:47.777412+00	ada	reservation.held	res-1a2add9e4013df6fd794802	cpu 1, memory 4Gi, pods 3 of local.pool, held until 2026-12-25T15:37:48Z	ada	local.pool
22	2016-01-12 15:37:48.877129+00	system	hold.expired	hold-1a2add9e4012896b61744ae	Not purchased in time: cpu 1, memory 4Gi, pods 3 returned	ada	local.pool
23	2016-01-12 15:37:48.990694+00	system	reservation.expired	res-1a2add9e4013df6fd794802	The hold was not purchased in time	ada	local.pool
24	2016-01-12 15:37:49.084493+00	ada	reservation.pending	res-1a2add9e91ce19ffffa7058	Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far	ada	seller.far
25	2016-01-12 15:37:49.131366+00	system	reservation.pending	res-1a2add9e91ce19ffffa7058	Asking seller to purchase cpu 1, memory 2Gi, pods 6 of seller.far	ada	seller.far
26	2016-01-12 15:37:49.186998+00	system	contract.signed	con-1a2add9e937981215d89a23	cpu 1, memory 2Gi, pods 6 of seller.far at 43.75 USD per month, until 2026-12-25T16:37:49Z	ada	seller.far
27	2016-01-12 15:37:49.186998+00	system	reservation.purchased	res-1a2add9e91ce19ffffa7058	cpu 1, memory 2Gi, pods 6 of seller.far, as con-1a2add9e937981215d89a23	ada	seller.far
28	2016-01-12 15:37:49.201298+00	ada	reservation.held	res-1a2add9e991e9c0181b0f12	cpu 1, memory 4Gi, pods 3 of local.pool, held until 2026-12-25T15:42:49Z	ada	local.pool
29	2016-01-12 15:37:49.201298+00	ada	reservation.pending	res-1a2add9e9926b1cbf9afe28	Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far	ada	seller.far
30	2016-01-12 15:37:49.201298+00	ada	reservation.pending	res-1a2add9e991fe4a03465aeb	Claiming local.pool, seller.far	ada	\N
31	2016-01-12 15:37:49.298523+00	system	reservation.held	res-1a2add9e9926b1cbf9afe28	cpu 1, memory 2Gi, pods 6 of seller.far, held until 2026-12-25T15:42:49Z	ada	seller.far
32	2016-01-12 15:37:49.309049+00	system	reservation.held	res-1a2add9e991fe4a03465aeb	Its 2 items are Held	ada	\N
33	2016-01-12 15:37:49.324619+00	ada	contract.signed	con-1a2add9ea0dea5eb3d18579	cpu 4, memory 32Gi, pods 110 of local.shrunk at an unknown price, with no end	ada	local.shrunk
34	2016-01-12 15:37:49.324619+00	ada	reservation.purchased	res-1a2add9ea0db426be5b8081	cpu 4, memory 32Gi, pods 110 of local.shrunk, as con-1a2add9ea0dea5eb3d18579	ada	local.shrunk
35	2016-01-12 15:37:49.363427+00	admin	flavor.updated	shrunk	Offers cpu 2, memory 32Gi, pods 110. That is short of what is in use by cpu 2: selling stops and its contracts are flagged	\N	local.shrunk
36	2016-01-12 15:37:49.382921+00	ada	reservation.pending	res-1a2add9ea470f804317cdff	Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far	ada	seller.far
37	2016-01-12 15:37:49.420285+00	system	reservation.pending	res-1a2add9ea470f804317cdff	Asking seller to purchase cpu 1, memory 2Gi, pods 6 of seller.far	ada	seller.far
38	2016-01-12 15:37:49.461087+00	system	contract.signed	con-1a2add9ea6000bf1d59e9aa	cpu 1, memory 2Gi, pods 6 of seller.far at 43.75 USD per month, with no end	ada	seller.far
39	2016-01-12 15:37:49.461087+00	system	reservation.purchased	res-1a2add9ea470f804317cdff	cpu 1, memory 2Gi, pods 6 of seller.far, as con-1a2add9ea6000bf1d59e9aa	ada	seller.far
40	2016-01-12 15:37:49.481378+00	ada	allocation.requested	alloc-c7e056d314ca7f9769d3f65	cpu 1, memory 2Gi, pods 6 of con-1a2add9ea6000bf1d59e9aa	ada	\N
41	2016-01-12 15:37:49.789654+00	system	allocation.failed	alloc-c7e056d314ca7f9769d3f65	The seller seller refused: seller has no cluster to hand over: its operator has never run. Retry once `broker operator` runs there.	ada	\N
42	2016-01-12 15:37:49.810812+00	system	discovery.changed	dis-1a2add9e39653e76b77c9c5	2 candidates match.	admin	\N
43	2016-01-12 15:37:49.908249+00	ada	contract.signed	con-1a2add9ec57131a02220bd6	instances 1 of local.cache at an unknown price, with no end	ada	local.cache
44	2016-01-12 15:37:49.908249+00	ada	reservation.purchased	res-1a2add9ec54a2402faf8cc9	instances 1 of local.cache, as con-1a2add9ec57131a02220bd6	ada	local.cache
45	2016-01-12 15:37:49.925176+00	ada	allocation.requested	alloc-42c1df89662f7a9570132f7	instances 1 of con-1a2add9ec57131a02220bd6	ada	\N
46	2016-01-12 15:37:50.011002+00	ada	handover.requested	con-1a2add9ec57131a02220bd6	instances 1, as broker-con-1a2add9ec57131a02220bd6	ada	\N
47	2016-01-12 15:37:50.024423+00	system	allocation.provisioning	alloc-42c1df89662f7a9570132f7	Waiting for the seller's operator	ada	\N
48	2016-01-12 15:37:50.035656+00	ada	solver.discovering	sol-1a2add9ecd31562c1ee2eb5	Waiting for the peers to say what they offer.	ada	\N
49	2016-01-12 15:37:50.092014+00	ada	discovery.created	dis-1a2add9ecd31562c1ee2eb5	2 candidates match.	ada	\N
50	2016-01-12 15:37:50.100915+00	system	solver.reserving	sol-1a2add9ecd31562c1ee2eb5	2 candidates match. It has its place in the line.	ada	\N
51	2016-01-12 15:37:50.352705+00	ada	reservation.pending	res-1a2add9ecd3d861e656f223	Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far	ada	seller.far
56	2016-01-12 15:37:50.497022+00	ada	solver.discovering	sol-1a2add9eea155c3d99de31d	Waiting for the peers to say what they offer.	ada	\N
65	2016-01-12 15:37:51.263603+00	system	reservation.unanswered	res-1a2add9f183d6d3da2cc73d	The outcome of the reserve at seller is unknown: the connection was lost before the answer. It is asked again.	ada	seller.far
\.
COPY public.facts (id, value) FROM stdin;
node-id	home
key-check	bf6de9f0d98d7b8cfb4b162997fbc944
currency	EUR
rates	{"EUR": "1", "USD": "0.92"}
\.
COPY public.flavors (id, peer, name, offer, updated_at, type, architecture, gpu_model, country, category, terms, latency, carbon, currency, whole_cost, least_cost, cpu_cost, memory_cost, pods_cost, storage_cost, gpu_cost, source, grain_cpu, grain_memory, grain_pods, grain_storage, grain_gpu, grain_instances, step_cpu, step_memory, step_pods, step_storage, step_gpu, step_instances) FROM stdin;
local.pool	local	pool	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110,"gpu":2},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{"zone":"a"},"forSale":true}	2016-01-12 15:37:47.421708+00	K8Slice	amd64	\N	\N	\N	\n["zone", "a"]\n	\N	1e+200	EUR	3.2	0.02909090909090909	0.0001	2.3283064365386964e-11	0.02909090909090909	3.2	1.6	declared	1	1	1	1	1	1	1	1	1	1	1	1
local.cache	local	cache	{"type":"Service","capacity":{"instances":3},"minimum":{},"step":{},"labels":{},"service":{"name":"cache","description":"","category":"","tags":[],"configurationSchema":{"type":"object","properties":{"password":{"type":"string"},"user":{"type":"string"}},"required":["password","user"],"additionalProperties":false}},"forSale":true}	2016-01-12 15:37:47.498401+00	Service	\N	\N	\N	\N		\N	1e+200	\N	1e+200	1e+200	1e+100	1e+100	1e+100	1e+100	1e+100	test	1	1	1	1	1	1	1	1	1	1	1	1
local.shrunk	local	shrunk	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"2","memory":"32Gi","pods":110},"minimum":{},"step":{},"labels":{},"forSale":true}	2016-01-12 15:37:49.363427+00	K8Slice	amd64	\N	\N	\N		\N	1e+200	\N	1e+200	1e+200	1e+100	1e+100	1e+100	1e+100	1e+100	declared	1	1	1	1	1	1	1	1	1	1	1	1
\.
COPY public.handovers (id, owner, message, workload, endpoints, sealed_credentials, sealed_kubeconfig, token_expires_at, ends_at, due_at, busy_until, created_at, updated_at, ended_at, phase, cause, applied, token_for, refresh_at) FROM stdin;
con-1a2add9ec57131a02220bd6	ada	Waiting for the seller's operator	\N	[]	\N	\N	\N	\N	2016-01-12 15:37:50.011002+00	\N	2016-01-12 15:37:50.011002+00	2016-01-12 15:37:50.011002+00	\N	Provisioning	\N	{}	\N	\N
\.
COPY public.heartbeats (id, at) FROM stdin;
operator	2016-01-12 15:37:49.898648+00
\.
COPY public.holds (id, pool, owner, state, expires_at, ended_at, amounts_cpu, amounts_memory, amounts_pods, amounts_storage, amounts_gpu, amounts_instances) FROM stdin;
hold-1a2add9e3cc151b24509044	local.pool	ada	sold	\N	\N	2000	8589934592	6	0	0	0
hold-1a2add9e3d68e77f0e4de1b	local.pool	ada	held	2016-01-12 15:42:47.73428+00	\N	500	68719476736	55	0	1	0
hold-1a2add9e3eb7f5e4b59d0ea	local.pool	ada	returned	\N	2016-01-12 15:37:47.769294+00	1000	4294967296	3	0	0	0
hold-1a2add9e4012896b61744ae	local.pool	ada	expired	\N	2016-01-12 15:37:48.877129+00	1000	4294967296	3	0	0	0
hold-1a2add9e91d8972ced821b4	seller.far	ada	sold	\N	\N	1000	2147483648	6	0	0	0
hold-1a2add9e992499b320cd39e	local.pool	ada	held	2016-01-12 15:42:49.201298+00	\N	1000	4294967296	3	0	0	0
hold-1a2add9e992a53cbea0ee18	seller.far	ada	held	2016-01-12 15:42:49.298523+00	\N	1000	2147483648	6	0	0	0
hold-1a2add9ea0d5472c1e6cc90	local.shrunk	ada	sold	\N	\N	4000	34359738368	110	0	0	0
hold-1a2add9ea47f66e58a7f0bf	seller.far	ada	sold	\N	\N	1000	2147483648	6	0	0	0
hold-1a2add9ec57f3e300aab6c9	local.cache	ada	sold	\N	\N	0	0	0	0	0	1
hold-1a2add9ee1187c00c699648	seller.far	ada	sold	\N	\N	1000	2147483648	6	0	0	0
tx-9d6e20ae3f64f6f7f4ee19d0e1737fd0	local.pool	peer:oslo	held	2016-01-12 15:42:51.187884+00	\N	1000	4294967296	3	0	0	0
tx-d0f7f8168a08c0820e6c70725bc75f2d	local.pool	peer:oslo	sold	\N	\N	1000	4294967296	3	0	0	0
hold-1a2add9f183dddf142e350e	seller.far	ada	held	\N	\N	1000	2147483648	6	0	0	0
\.
COPY public.namespace_limits (id, limits) FROM stdin;
team	{"cpu":"32","gpu":2}
\.
COPY public.peers (id, url, sealed_token, ca_cert, allow_http, source, created_at, node_id, extended, outcome, detail, latency_ms, checked_at, seen_at, etag, revision, contracts_mark) FROM stdin;
seller	http://127.0.0.1:39173	gAAAAABrLo3LL0NLzHvcN2mMQNF-LAEvP7WK1s-9nKe4Xrr1Fy9jiEzjDtne3xgd3me6Ul7lei1NkqLuBj6FTIdRk_lyemN-4ueGGj2gQLResMX5QCWi0adr5knQ856jukfRuidRZ7EH	\N	f	declared	2016-01-12 15:37:47.338506+00	seller	t	ok	1 flavor	10.4	2016-01-12 15:37:51.355076+00	2016-01-12 15:37:51.355076+00	"7115f193748a4972f2afb8aa3c1ec747"	1	2026-12-25T15:37:16.287111+00:00
\.
COPY public.pools (id, sold, open_holds, selling, version, restocked_at, capacity_cpu, capacity_memory, capacity_pods, capacity_storage, capacity_gpu, capacity_instances, used_cpu, used_memory, used_pods, used_storage, used_gpu, used_instances, overhang_cpu, overhang_memory, overhang_pods, overhang_storage, overhang_gpu, overhang_instances, elsewhere_cpu, elsewhere_memory, elsewhere_pods, elsewhere_storage, elsewhere_gpu, elsewhere_instances) FROM stdin;
local.shrunk	[4000, 34359738368, 110, 0, 0, 0]	0	t	3	2016-01-12 15:37:49.363427+00	2000	34359738368	110	0	0	0	4000	34359738368	110	0	0	0	2000	0	0	0	0	0	0	0	0	0	0	0
local.cache	[0, 0, 0, 0, 0, 1]	0	t	2	2016-01-12 15:37:47.498401+00	0	0	0	0	0	3	0	0	0	0	0	1	0	0	0	0	0	0	0	0	0	0	0	0
local.pool	[3000, 12884901888, 9, 0, 0, 0]	3	t	10	2016-01-12 15:37:47.421708+00	32000	137438953472	110	0	2	0	5500	90194313216	70	0	1	0	0	0	0	0	0	0	0	0	0	0	0	0
seller.far	[3000, 6442450944, 18, 0, 0, 0]	2	t	6	2016-01-12 15:37:47.63516+00	16000	34359738368	110	0	0	0	5000	10737418240	30	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0
\.
COPY public.receipts (id, fingerprint, result, refusal, created_at) FROM stdin;
1f2559df1c71c8b16b0c2fd05f9c9dcf	672cdde22387db05dc155a5950e9bdbe	gAAAAABrLo3LV9ipFcmdZTESQ3Pabpp6rC3mokttv5awaz4ryYgdnX5XUvABiZY_G0cBS3R7-CAAMNpO4lyyOzxHuMVeVV86VC5Q3a6N42c_DGX8ROyUqBTZdTHoYN1vFI0iRLwhxrXs	\N	2016-01-12 15:37:47.688636+00
5bb61de521d445418cee2cebf2e495f9	dfb99d2ecb67524417a40068d61742db	res-1a2add9e3cc0dcdde90e4bb	\N	2016-01-12 15:37:47.724249+00
cb969e66edb045055c35c43dce52e888	071a75c77d80969c7d1aa863b2dee369	\N	{"code":"candidate-unavailable","detail":"local.shrunk cannot give this (cpu: asked 4, free 0; memory: asked 32Gi, free 0; pods: asked 110, free 0). Ask for less, or choose another.","candidate":"local.shrunk","shortfall":[{"constraint":"cpu","asked":"4","free":"0"},{"constraint":"memory","asked":"32Gi","free":"0"},{"constraint":"pods","asked":110,"free":0}]}	2016-01-12 15:37:49.33749+00
\.
COPY public.reservations (id, owner, phase, origin, items, bundle, discovery, asked, hold_seconds, buy, duration_seconds, auto_renew, max_cost_per_hour, sealed_configuration, solver_id, candidate, flavor, hold, resources, price, cost_per_hour, expires_at, contract, transaction, intent, attempts, request_id, renewal, tried, limits, problem, due_at, created_at, updated_at, ended_at) FROM stdin;
res-1a2add9e3cc0dcdde90e4bb	ada	Purchased	\N	\N	\N	\N	[2000, 0, 0, 0, 0, 0]	300	t	0	f	\N	\N	\N	local.pool	pool	hold-1a2add9e3cc151b24509044	[2000, 8589934592, 6, 0, 0, 0]	{"amount":"0.20","currency":"EUR","period":"hour"}	0.20	\N	con-1a2add9e3cca1d6a87872a8	\N	\N	0	\N	\N	\N	\N	\N	\N	2016-01-12 15:37:47.724249+00	2016-01-12 15:37:47.724249+00	\N
res-1a2add9e3d6d7e289fd66a0	ada	Held	\N	\N	\N	\N	[500, 0, 0, 0, 1, 0]	300	f	2592000	t	\N	\N	\N	local.pool	pool	hold-1a2add9e3d68e77f0e4de1b	[500, 68719476736, 55, 0, 1, 0]	{"amount":"1.60","currency":"EUR","period":"hour"}	1.60	2016-01-12 15:42:47.73428+00	\N	\N	\N	0	\N	\N	\N	\N	\N	2016-01-12 15:42:47.73428+00	2016-01-12 15:37:47.73428+00	2016-01-12 15:37:47.73428+00	\N
res-1a2add9e3eb2bf38ed21a43	ada	Released	\N	\N	\N	\N	[1000, 0, 0, 0, 0, 0]	300	t	2592000	t	\N	\N	\N	local.pool	pool	hold-1a2add9e3eb7f5e4b59d0ea	[1000, 4294967296, 3, 0, 0, 0]	{"amount":"0.10","currency":"EUR","period":"hour"}	0.10	2016-02-11 15:37:47.754874+00	con-1a2add9e3eb7ef8bef3db57	\N	\N	0	\N	\N	\N	\N	\N	\N	2016-01-12 15:37:47.754874+00	2016-01-12 15:37:47.769294+00	2016-01-12 15:37:47.769294+00
res-1a2add9e4013df6fd794802	ada	Expired	\N	\N	\N	\N	[1000, 0, 0, 0, 0, 0]	1	f	2592000	t	\N	\N	\N	local.pool	pool	hold-1a2add9e4012896b61744ae	[1000, 4294967296, 3, 0, 0, 0]	{"amount":"0.10","currency":"EUR","period":"hour"}	0.10	2016-01-12 15:37:48.777412+00	\N	\N	\N	0	\N	\N	\N	\N	\N	\N	2016-01-12 15:37:47.777412+00	2016-01-12 15:37:48.990694+00	2016-01-12 15:37:48.990694+00
res-1a2add9e91ce19ffffa7058	ada	Purchased	\N	\N	\N	\N	[1000, 0, 0, 0, 0, 0]	300	t	3600	f	\N	\N	\N	seller.far	far	hold-1a2add9e91d8972ced821b4	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	0.055137	2016-01-12 16:37:49.1652+00	con-1a2add9e937981215d89a23	tx-288e82cab78e2c5577f4d50ae31dc8d2	\N	0	699e8c91a8738de9	\N	\N	{"cpu":"64","holds":20}	\N	2016-01-12 16:37:49.1652+00	2016-01-12 15:37:49.084493+00	2016-01-12 15:37:49.186998+00	\N
res-1a2add9e991e9c0181b0f12	ada	Held	\N	\N	res-1a2add9e991fe4a03465aeb	\N	[1000, 0, 0, 0, 0, 0]	300	f	2592000	t	\N	\N	\N	local.pool	pool	hold-1a2add9e992499b320cd39e	[1000, 4294967296, 3, 0, 0, 0]	{"amount":"0.10","currency":"EUR","period":"hour"}	0.10	2016-01-12 15:42:49.201298+00	\N	\N	\N	0	\N	\N	\N	\N	\N	2016-01-12 15:42:49.201298+00	2016-01-12 15:37:49.201298+00	2016-01-12 15:37:49.201298+00	\N
res-1a2add9e9926b1cbf9afe28	ada	Held	\N	\N	res-1a2add9e991fe4a03465aeb	\N	[1000, 0, 0, 0, 0, 0]	300	f	2592000	t	\N	\N	\N	seller.far	far	hold-1a2add9e992a53cbea0ee18	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	0.055137	2016-01-12 15:42:49.298523+00	\N	tx-02f636dd6cbbc8315bbaac732fc6e582	\N	0	42c3d6f838c8de63	\N	\N	{"cpu":"64","holds":20}	\N	2016-01-12 15:42:49.298523+00	2016-01-12 15:37:49.201298+00	2016-01-12 15:37:49.298523+00	\N
res-1a2add9ecd3d861e656f223	ada	Purchased	\N	\N	\N	dis-1a2add9ecd31562c1ee2eb5	[1000, 0, 0, 0, 0, 0]	300	t	2592000	t	\N	\N	sol-1a2add9ecd31562c1ee2eb5	seller.far	far	hold-1a2add9ee1187c00c699648	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	0.055137	2016-02-11 15:37:50.405515+00	con-1a2add9ee2367e174d4a132	tx-cc962aaad335f54790e70b6b870501f0	\N	0	2106968a39db0413	\N	\N	{"cpu":"64","holds":20}	\N	2016-02-11 13:37:50.405515+00	2016-01-12 15:37:50.352705+00	2016-01-12 15:37:50.417827+00	\N
res-1a2add9ea0db426be5b8081	ada	Purchased	\N	\N	\N	\N	[0, 0, 0, 0, 0, 0]	300	t	0	f	\N	\N	\N	local.shrunk	shrunk	hold-1a2add9ea0d5472c1e6cc90	[4000, 34359738368, 110, 0, 0, 0]	\N	\N	\N	con-1a2add9ea0dea5eb3d18579	\N	\N	0	\N	\N	\N	\N	\N	\N	2016-01-12 15:37:49.324619+00	2016-01-12 15:37:49.324619+00	\N
res-1a2add9e991fe4a03465aeb	ada	Held	\N	["res-1a2add9e991e9c0181b0f12","res-1a2add9e9926b1cbf9afe28"]	\N	\N	[0, 0, 0, 0, 0, 0]	300	f	2592000	t	\N	\N	\N				[2000, 6442450944, 9, 0, 0, 0]	\N	0.155137	2016-01-12 15:42:49.201298+00	\N	\N	\N	0	\N	\N	\N	\N	\N	\N	2016-01-12 15:37:49.201298+00	2016-01-12 15:37:49.367256+00	\N
res-1a2add9ea470f804317cdff	ada	Purchased	\N	\N	\N	\N	[1000, 0, 0, 0, 0, 0]	300	t	0	f	\N	\N	\N	seller.far	far	hold-1a2add9ea47f66e58a7f0bf	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	0.055137	\N	con-1a2add9ea6000bf1d59e9aa	tx-b6f4658594ef6ee6b2c40628431c2351	\N	0	08a78eeb7efb246e	\N	\N	{"cpu":"64","holds":20}	\N	\N	2016-01-12 15:37:49.382921+00	2016-01-12 15:37:49.461087+00	\N
res-1a2add9ec54a2402faf8cc9	ada	Purchased	\N	\N	\N	\N	[0, 0, 0, 0, 0, 0]	300	t	0	f	\N	gAAAAABrLo3NIguBCxWhUvlxULbtjBrlkJdc1l2Ft000VAabZXmidgDteocMjUJUF39cHfoPCdi8xTyRz-pSELHFpESe7iN6fCDac72gYsdXaHY8vb8VxLEux1UH8sREeqPB22Ca195hFrTyb2wae7GZdvG8H11UbHPcwahlBGIY-VOq85C9tX8=	\N	local.cache	cache	hold-1a2add9ec57f3e300aab6c9	[0, 0, 0, 0, 0, 1]	\N	\N	\N	con-1a2add9ec57131a02220bd6	\N	\N	0	\N	\N	\N	\N	\N	\N	2016-01-12 15:37:49.908249+00	2016-01-12 15:37:49.908249+00	\N
res-1a2add9f183d6d3da2cc73d	ada	Pending	\N	\N	\N	\N	[1000, 0, 0, 0, 0, 0]	300	f	2592000	t	\N	\N	\N	seller.far	far	hold-1a2add9f183dddf142e350e	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	0.055137	\N	\N	\N	reserve	1	f23ba9c134e1653d	\N	\N	{"cpu":"64","holds":20}	{"code":"peer-unreachable","detail":"The outcome of the reserve at seller is unknown: the connection was lost before the answer. It is asked again.","peer":"seller"}	2016-01-12 15:37:51.513603+00	2016-01-12 15:37:51.235274+00	2016-01-12 15:37:51.235274+00	\N
\.
COPY public.sales (id, owner, buyer, candidate, flavor, price, duration_seconds, sealed_configuration, contract, created_at) FROM stdin;
tx-9d6e20ae3f64f6f7f4ee19d0e1737fd0	peer:oslo	{"ID":"oslo","IP":"","domain":""}	local.pool	pool	{"amount":"0.10","currency":"EUR","period":"hour"}	31536000	\N	con-1a2add9f154a43da20a476d	2016-01-12 15:37:51.187884+00
tx-d0f7f8168a08c0820e6c70725bc75f2d	peer:oslo	{"ID":"oslo","IP":"","domain":""}	local.pool	pool	{"amount":"0.10","currency":"EUR","period":"hour"}	31536000	\N	con-1a2add9f160db02570b079b	2016-01-12 15:37:51.198443+00
\.
COPY public.sessions (id, token_hash, is_link, expires_at) FROM stdin;
dd4db176d12ff765ea03de95176866701b312ea7fdf4fd82d51f0a6cce98a790	672ef1d5eb8ecfce3865925a6684d9500ba260f21fbb11dea40d4bf6fbb3b468	f	2016-01-13 03:37:47.570834+00
\.
COPY public.solvers (id, owner, origin, terms, sealed_configuration, phase, reason, message, discovery, claim, reservation, reservation_phase, contract, allocation, allocation_phase, queued_at, wait_until, refusals, retry_at, created_at, updated_at, ended_at) FROM stdin;
sol-1a2add9ecd31562c1ee2eb5	ada	\N	{"selector":{"type":"K8Slice","cpu":"1","sort":"cost"},"findCandidate":true,"reserveAndBuy":true,"establishPeering":false}	\N	Solved	Purchased	Bought cpu 1, memory 2Gi, pods 6 as con-1a2add9ee2367e174d4a132. Turn establishPeering on to have it handed over.	dis-1a2add9ecd31562c1ee2eb5	res-1a2add9ecd3d861e656f223	res-1a2add9ecd3d861e656f223	Purchased	con-1a2add9ee2367e174d4a132	\N	\N	2016-01-12 15:37:50.035656+00	2016-01-12 15:42:50.035656+00	0	\N	2016-01-12 15:37:50.035656+00	2016-01-12 15:37:50.426611+00	\N
sol-1a2add9eea155c3d99de31d	ada	\N	{"selector":{"type":"K8Slice","cpu":"1000","sort":"cost"},"findCandidate":true,"reserveAndBuy":true,"establishPeering":false}	\N	Waiting	WaitingForCapacity	No candidate matches. The nearest is local.pool (cpu: asked 1000, free 26500m).	dis-1a2add9eea155c3d99de31d	res-1a2add9eea1ea337cfd0199	\N	\N	\N	\N	\N	2016-01-12 15:37:50.497022+00	2016-01-12 15:42:50.497022+00	0	\N	2016-01-12 15:37:50.497022+00	2016-01-12 15:37:51.363128+00	\N
\.
COPY public.tokens (id, hash, role, node_id, limits, created_at) FROM stdin;
eye	dffab8e87bf4e777b925876e80fdf46139831813b9e1d1afb5e90e400d9872af	viewer	\N	\N	2016-01-12 15:37:47.565499+00
ada	94529b2462ecb80c6a3067923fe3d7bbd636349cec9e1f2f005778cff0554871	user	\N	{"cpu":"64","holds":20}	2016-01-12 15:37:47.688636+00
oslo	1b515565ac46380bd452a37246236cc52d7aa93e69f7efeb5ae73a507fe70ba2	peer	oslo	\N	2016-01-12 15:37:51.177996+00
\.
SELECT pg_catalog.setval('public.events_id_seq', 67, true);
ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.allocations
    ADD CONSTRAINT allocations_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.blueprints
    ADD CONSTRAINT blueprints_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.candidate_solvers
    ADD CONSTRAINT candidate_solvers_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.candidates
    ADD CONSTRAINT candidates_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.contracts
    ADD CONSTRAINT contracts_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.discoveries
    ADD CONSTRAINT discoveries_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.facts
    ADD CONSTRAINT facts_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.flavors
    ADD CONSTRAINT flavors_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.handovers
    ADD CONSTRAINT handovers_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.heartbeats
    ADD CONSTRAINT heartbeats_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.holds
    ADD CONSTRAINT holds_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.namespace_limits
    ADD CONSTRAINT namespace_limits_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.peers
    ADD CONSTRAINT peers_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.pools
    ADD CONSTRAINT pools_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.receipts
    ADD CONSTRAINT receipts_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.reservations
    ADD CONSTRAINT reservations_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.sales
    ADD CONSTRAINT sales_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.solvers
    ADD CONSTRAINT solvers_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pk PRIMARY KEY (id);
CREATE INDEX allocations_by_age ON public.allocations USING btree (created_at, id);
CREATE UNIQUE INDEX allocations_by_contract ON public.allocations USING btree (contract);
CREATE INDEX allocations_by_owner ON public.allocations USING btree (owner, created_at, id);
CREATE INDEX allocations_live ON public.allocations USING btree (due_at) WHERE (ended_at IS NULL);
CREATE INDEX candidate_solvers_by_candidate ON public.candidate_solvers USING btree (candidate);
CREATE INDEX candidate_solvers_by_via ON public.candidate_solvers USING btree (via);
CREATE INDEX candidates_by_cpu_cost ON public.candidates USING btree (type, cpu_cost, id);
CREATE INDEX candidates_by_gpu_cost ON public.candidates USING btree (type, gpu_cost, id);
CREATE INDEX candidates_by_least_cost ON public.candidates USING btree (type, least_cost, id);
CREATE INDEX candidates_by_memory_cost ON public.candidates USING btree (type, memory_cost, id);
CREATE INDEX candidates_by_peer ON public.candidates USING btree (peer);
CREATE INDEX candidates_by_pods_cost ON public.candidates USING btree (type, pods_cost, id);
CREATE INDEX candidates_by_storage_cost ON public.candidates USING btree (type, storage_cost, id);
CREATE INDEX candidates_by_whole_cost ON public.candidates USING btree (type, whole_cost, id);
CREATE INDEX contracts_by_age ON public.contracts USING btree (created_at, id);
CREATE INDEX contracts_by_change ON public.contracts USING btree (changed_at) WHERE (changed_at IS NOT NULL);
CREATE INDEX contracts_by_due ON public.contracts USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE UNIQUE INDEX contracts_by_hold ON public.contracts USING btree (hold);
CREATE INDEX contracts_by_owner ON public.contracts USING btree (owner, created_at, id);
CREATE INDEX contracts_by_seller_contract ON public.contracts USING btree (seller_contract) WHERE (seller_contract IS NOT NULL);
CREATE INDEX contracts_by_warning ON public.contracts USING btree (warn_at) WHERE (warn_at IS NOT NULL);
CREATE INDEX contracts_live_by_candidate ON public.contracts USING btree (candidate) WHERE (ended_at IS NULL);
CREATE INDEX discoveries_by_age ON public.discoveries USING btree (created_at, id);
CREATE INDEX discoveries_by_due ON public.discoveries USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX discoveries_by_origin ON public.discoveries USING btree (origin) WHERE (origin IS NOT NULL);
CREATE INDEX discoveries_by_owner ON public.discoveries USING btree (owner, created_at, id);
CREATE INDEX events_by_owner ON public.events USING btree (owner, id);
CREATE INDEX events_by_subject ON public.events USING btree (subject);
CREATE INDEX flavors_by_cpu_cost ON public.flavors USING btree (type, cpu_cost, id);
CREATE INDEX flavors_by_gpu_cost ON public.flavors USING btree (type, gpu_cost, id);
CREATE INDEX flavors_by_least_cost ON public.flavors USING btree (type, least_cost, id);
CREATE INDEX flavors_by_memory_cost ON public.flavors USING btree (type, memory_cost, id);
CREATE INDEX flavors_by_pods_cost ON public.flavors USING btree (type, pods_cost, id);
CREATE INDEX flavors_by_storage_cost ON public.flavors USING btree (type, storage_cost, id);
CREATE INDEX flavors_by_whole_cost ON public.flavors USING btree (type, whole_cost, id);
CREATE INDEX handovers_by_age ON public.handovers USING btree (created_at, id);
CREATE INDEX handovers_live ON public.handovers USING btree (due_at) WHERE (ended_at IS NULL);
CREATE INDEX holds_by_end ON public.holds USING btree (ended_at) WHERE ((ended_at IS NOT NULL) AND (state <> 'returned'::text));
CREATE INDEX holds_by_expiry ON public.holds USING btree (expires_at) WHERE (expires_at IS NOT NULL);
CREATE INDEX holds_live_by_owner ON public.holds USING btree (owner) WHERE (ended_at IS NULL);
CREATE INDEX receipts_by_age ON public.receipts USING btree (created_at);
CREATE INDEX reservations_by_age ON public.reservations USING btree (created_at, id);
CREATE INDEX reservations_by_bundle ON public.reservations USING btree (bundle) WHERE (bundle IS NOT NULL);
CREATE INDEX reservations_by_contract ON public.reservations USING btree (contract) WHERE (contract IS NOT NULL);
CREATE INDEX reservations_by_due ON public.reservations USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX reservations_by_end ON public.reservations USING btree (ended_at) WHERE (ended_at IS NOT NULL);
CREATE INDEX reservations_by_intent ON public.reservations USING btree (intent) WHERE (intent IS NOT NULL);
CREATE INDEX reservations_by_origin ON public.reservations USING btree (origin) WHERE (origin IS NOT NULL);
CREATE INDEX reservations_by_owner ON public.reservations USING btree (owner, created_at, id);
CREATE INDEX reservations_live_bundles ON public.reservations USING btree (id) WHERE ((items IS NOT NULL) AND (ended_at IS NULL));
CREATE INDEX solvers_by_age ON public.solvers USING btree (created_at, id);
CREATE INDEX solvers_by_end ON public.solvers USING btree (ended_at) WHERE (ended_at IS NOT NULL);
CREATE INDEX solvers_by_origin ON public.solvers USING btree (origin) WHERE (origin IS NOT NULL);
CREATE INDEX solvers_by_owner ON public.solvers USING btree (owner, created_at, id);
CREATE INDEX solvers_by_phase ON public.solvers USING btree (phase, queued_at);
CREATE UNIQUE INDEX tokens_by_hash ON public.tokens USING btree (hash);
ALTER TABLE ONLY public.allocations
    ADD CONSTRAINT allocations_contract_fk FOREIGN KEY (contract) REFERENCES public.contracts(id);
ALTER TABLE ONLY public.candidates
    ADD CONSTRAINT candidates_id_fk FOREIGN KEY (id) REFERENCES public.pools(id);
ALTER TABLE ONLY public.contracts
    ADD CONSTRAINT contracts_hold_fk FOREIGN KEY (hold) REFERENCES public.holds(id);
ALTER TABLE ONLY public.flavors
    ADD CONSTRAINT flavors_id_fk FOREIGN KEY (id) REFERENCES public.pools(id);
ALTER TABLE ONLY public.holds
    ADD CONSTRAINT holds_pool_fk FOREIGN KEY (pool) REFERENCES public.pools(id);
ALTER TABLE ONLY public.reservations
    ADD CONSTRAINT reservations_contract_fk FOREIGN KEY (contract) REFERENCES public.contracts(id);
ALTER TABLE ONLY public.sales
    ADD CONSTRAINT sales_id_fk FOREIGN KEY (id) REFERENCES public.holds(id);
