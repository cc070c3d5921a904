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
peer:oslo	[1000, 4294967296, 3, 0, 0, 0]	1
admin	[2000, 34359738368, 110, 0, 0, 0]	0
peer:buyer	[20000, 107374182400, 275, 0, 0, 0]	4
\.
COPY public.alembic_version (version_num) FROM stdin;
0001
\.
COPY public.allocations (id, owner, message, workload, endpoints, sealed_credentials, sealed_kubeconfig, token_expires_at, ends_at, due_at, busy_until, created_at, updated_at, ended_at, contract, phase, reason, server, namespace, accepted, trying_since) FROM stdin;
\.
COPY public.blueprints (id, flavor, sealed_templates) FROM stdin;
\.
COPY public.candidate_solvers (id, candidate, solver_id, via, claimed_at) FROM stdin;
\.
COPY public.candidates (id, peer, name, offer, updated_at, type, architecture, gpu_model, country, category, terms, latency, carbon, currency, whole_cost, least_cost, cpu_cost, memory_cost, pods_cost, storage_cost, gpu_cost, listed, grain_cpu, grain_memory, grain_pods, grain_storage, grain_gpu, grain_instances, step_cpu, step_memory, step_pods, step_storage, step_gpu, step_instances) FROM stdin;
\.
COPY public.contracts (id, side, phase, owner, buyer, seller, candidate, flavor, offer, hold, transaction, seller_contract, resources, price, cost_per_hour, sealed_configuration, duration_seconds, expires_at, warn_at, due_at, handed_over, flag, end_reason, created_at, changed_at, ended_at) FROM stdin;
con-1a2c197b103b39e17867d1d	sold	Active	peer:buyer	buyer	seller	local.far	far	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}	tx-544a996518aa93de13bd9b6e93e49366	tx-544a996518aa93de13bd9b6e93e49366	\N	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	\N	\N	2592000	2027-01-28 11:37:53.725002+00	2027-01-28 10:37:53.725002+00	2027-01-28 11:37:53.725002+00	f	\N	\N	2026-12-29 11:37:53.725002+00	\N	\N
con-1a2c197b176f4a6dd290fb7	sold	Active	peer:buyer	buyer	seller	local.far	far	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}	tx-f4bd80a71b41f23eba67ca8e8e898790	tx-f4bd80a71b41f23eba67ca8e8e898790	\N	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	\N	\N	2592000	2027-01-29 11:37:53.81018+00	2027-01-29 10:37:53.81018+00	2027-01-29 11:37:53.81018+00	f	\N	\N	2026-12-29 11:37:53.81018+00	2026-12-29 11:37:53.855558+00	\N
con-1a2c197b1eeba6edb767a91	sold	Active	peer:buyer	buyer	seller	local.pool	pool	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{},"node":"node-7","forSale":true}	tx-2fd9bc52e8b4a26ba4b48237080f4bd6	tx-2fd9bc52e8b4a26ba4b48237080f4bd6	\N	[1000, 4294967296, 3, 0, 0, 0]	{"amount":"0.10","currency":"EUR","period":"hour"}	0.10	\N	2592000	2027-01-28 11:37:53.92086+00	2027-01-28 10:37:53.92086+00	2027-01-28 11:37:53.92086+00	f	\N	\N	2026-12-29 11:37:53.92086+00	\N	\N
con-1a2c197b26231f22540d9d1	sold	Active	peer:buyer	buyer	seller	local.far	far	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}	tx-adbec55ed70767b7c5c37a7c16d96667	tx-adbec55ed70767b7c5c37a7c16d96667	\N	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	\N	\N	2592000	2027-01-28 11:37:54.050766+00	2027-01-28 10:37:54.050766+00	2027-01-28 11:37:54.050766+00	f	\N	\N	2026-12-29 11:37:54.050766+00	\N	\N
con-1a2c197b2624015bd0f7322	sold	Active	peer:buyer	buyer	seller	local.pool	pool	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{},"node":"node-7","forSale":true}	tx-6633d50bf781e66101f2ee11f06ee592	tx-6633d50bf781e66101f2ee11f06ee592	\N	[1000, 4294967296, 3, 0, 0, 0]	{"amount":"0.10","currency":"EUR","period":"hour"}	0.10	\N	2592000	2027-01-28 11:37:54.050766+00	2027-01-28 10:37:54.050766+00	2027-01-28 11:37:54.050766+00	f	\N	\N	2026-12-29 11:37:54.050766+00	\N	\N
con-1a2c197b3959dceb5dbc049	sold	Active	peer:buyer	buyer	seller	local.shrunk	shrunk	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"4","memory":"32Gi","pods":110},"minimum":{},"step":{},"labels":{},"forSale":true}	tx-f4be19152d46ac1ccec30c33258953ca	tx-f4be19152d46ac1ccec30c33258953ca	\N	[3000, 25769803776, 82, 0, 0, 0]	\N	\N	\N	2592000	2027-01-28 11:37:54.341574+00	2027-01-28 10:37:54.341574+00	2027-01-28 11:37:54.341574+00	f	\N	\N	2026-12-29 11:37:54.341574+00	\N	\N
con-1a2c197b3bbdd1bc07183c4	sold	Active	peer:buyer	buyer	seller	local.repriced	repriced	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"4","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"1.00","currency":"EUR","period":"hour"},"labels":{},"forSale":true}	tx-85012a84673446a36b8510180277a870	tx-85012a84673446a36b8510180277a870	\N	[3000, 25769803776, 82, 0, 0, 0]	{"amount":"1.50","currency":"EUR","period":"hour"}	1.50	\N	2592000	2027-01-29 11:37:54.378241+00	2027-01-29 10:37:54.378241+00	2027-01-29 11:37:54.378241+00	f	\N	\N	2026-12-29 11:37:54.378241+00	2026-12-29 11:37:54.455892+00	\N
con-1a2c197b5cf84a2f31eea0c	local	Active	admin	seller	seller	local.full	full	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"2","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"0.03","currency":"EUR","period":"hour"},"labels":{"tier":"spot"},"forSale":true}	hold-1a2c197b5cfb91155e0e304	hold-1a2c197b5cfb91155e0e304	\N	[2000, 34359738368, 110, 0, 0, 0]	{"amount":"0.03","currency":"EUR","period":"hour"}	0.03	\N	2592000	2027-01-28 11:37:54.894657+00	2027-01-28 10:37:54.894657+00	\N	f	\N	\N	2026-12-29 11:37:54.894657+00	\N	\N
con-1a2c197b699097c340da9fa	sold	Active	peer:buyer	buyer	seller	local.pool	pool	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{},"node":"node-7","forSale":true}	tx-b84b4c398953fe42c271d623a539bc21	tx-b84b4c398953fe42c271d623a539bc21	\N	[2000, 4294967296, 5, 0, 0, 0]	{"amount":"0.20","currency":"EUR","period":"hour"}	0.20	\N	2592000	2027-01-28 11:37:55.115712+00	2027-01-28 10:37:55.115712+00	2027-01-28 11:37:55.115712+00	t	\N	\N	2026-12-29 11:37:55.115712+00	\N	\N
con-1a2c197bc20706518a51508	sold	Active	peer:buyer	buyer	seller	local.far	far	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}	tx-f636f529342a0c2c34c48702f926c8da	tx-f636f529342a0c2c34c48702f926c8da	\N	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	\N	\N	2592000	2027-01-28 11:37:56.537544+00	2027-01-28 10:37:56.537544+00	2027-01-28 11:37:56.537544+00	f	\N	\N	2026-12-29 11:37:56.537544+00	\N	\N
con-1a2c197bc6e6ef5c7cd32de	sold	Active	peer:buyer	buyer	seller	local.far	far	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}	tx-fe6a5da1a40ba59727e35bf874463aab	tx-fe6a5da1a40ba59727e35bf874463aab	\N	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	\N	\N	2592000	2027-01-28 11:37:56.602603+00	2027-01-28 10:37:56.602603+00	2027-01-28 11:37:56.602603+00	f	\N	\N	2026-12-29 11:37:56.602603+00	\N	\N
con-1a2c197bcabfe8ac8b537f3	sold	Active	peer:buyer	buyer	seller	local.pool	pool	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{},"node":"node-7","forSale":true}	tx-15752d69576e9fa9a97b245a0f3a5efa	tx-15752d69576e9fa9a97b245a0f3a5efa	\N	[1000, 4294967296, 3, 0, 0, 0]	{"amount":"0.10","currency":"EUR","period":"hour"}	0.10	\N	2592000	2027-01-28 11:37:56.665022+00	2027-01-28 10:37:56.665022+00	2027-01-28 11:37:56.665022+00	f	\N	\N	2026-12-29 11:37:56.665022+00	\N	\N
\.
COPY public.discoveries (id, owner, origin, request, candidates, has_more, peers, misses, created_at, updated_at, due_at) FROM stdin;
\.
COPY public.events (id, at, actor, type, subject, detail, owner, candidate) FROM stdin;
1	2026-12-29 11:37:53.281501+00	admin	flavor.created	pool	Offers cpu 32, memory 128Gi, pods 110	\N	local.pool
2	2026-12-29 11:37:53.501624+00	admin	flavor.created	far	Offers cpu 16, memory 32Gi, pods 110	\N	local.far
3	2026-12-29 11:37:53.512978+00	admin	token.created	first	Created with the role peer	\N	\N
4	2026-12-29 11:37:53.519933+00	admin	token.created	second	Created with the role peer	\N	\N
5	2026-12-29 11:37:53.528534+00	admin	token.created	third	Created with the role peer	\N	\N
6	2026-12-29 11:37:53.666818+00	peer:buyer	sale.held	tx-544a996518aa93de13bd9b6e93e49366	cpu 1, memory 2Gi, pods 6 of far, held until 2026-12-29T11:42:53Z	peer:buyer	local.far
7	2026-12-29 11:37:53.725002+00	peer:buyer	contract.signed	con-1a2c197b103b39e17867d1d	cpu 1, memory 2Gi, pods 6 of local.far at 43.75 USD per month, until 2027-01-28T11:37:53Z	peer:buyer	local.far
8	2026-12-29 11:37:53.781815+00	peer:buyer	sale.held	tx-f4bd80a71b41f23eba67ca8e8e898790	cpu 1, memory 2Gi, pods 6 of far, held until 2026-12-29T11:42:53Z	peer:buyer	local.far
9	2026-12-29 11:37:53.81018+00	peer:buyer	contract.signed	con-1a2c197b176f4a6dd290fb7	cpu 1, memory 2Gi, pods 6 of local.far at 43.75 USD per month, until 2027-01-28T11:37:53Z	peer:buyer	local.far
10	2026-12-29 11:37:53.855558+00	peer:buyer	contract.renewed	con-1a2c197b176f4a6dd290fb7	At 43.75 USD per month, until 2027-01-29T11:37:53Z	peer:buyer	local.far
11	2026-12-29 11:37:53.901385+00	peer:buyer	sale.held	tx-2fd9bc52e8b4a26ba4b48237080f4bd6	cpu 1, memory 4Gi, pods 3 of pool, held until 2026-12-29T11:42:53Z	peer:buyer	local.pool
12	2026-12-29 11:37:53.92086+00	peer:buyer	contract.signed	con-1a2c197b1eeba6edb767a91	cpu 1, memory 4Gi, pods 3 of local.pool at 0.10 EUR per hour, until 2027-01-28T11:37:53Z	peer:buyer	local.pool
13	2026-12-29 11:37:53.960927+00	peer:buyer	sale.held	tx-37f663ef1147871288fcc7f2b753c5e3	cpu 1, memory 2Gi, pods 6 of far, held until 2026-12-29T12:37:53Z	peer:buyer	local.far
14	2026-12-29 11:37:53.960927+00	peer:buyer	sale.held	tx-2e58d768a86bc7e5e88ace79f4486ec7	cpu 1, memory 4Gi, pods 3 of pool, held until 2026-12-29T12:37:53Z	peer:buyer	local.pool
15	2026-12-29 11:37:54.017268+00	peer:buyer	sale.held	tx-adbec55ed70767b7c5c37a7c16d96667	cpu 1, memory 2Gi, pods 6 of far, held until 2026-12-29T11:42:54Z	peer:buyer	local.far
16	2026-12-29 11:37:54.017268+00	peer:buyer	sale.held	tx-6633d50bf781e66101f2ee11f06ee592	cpu 1, memory 4Gi, pods 3 of pool, held until 2026-12-29T11:42:54Z	peer:buyer	local.pool
17	2026-12-29 11:37:54.050766+00	peer:buyer	contract.signed	con-1a2c197b26231f22540d9d1	cpu 1, memory 2Gi, pods 6 of local.far at 43.75 USD per month, until 2027-01-28T11:37:54Z	peer:buyer	local.far
18	2026-12-29 11:37:54.050766+00	peer:buyer	contract.signed	con-1a2c197b2624015bd0f7322	cpu 1, memory 4Gi, pods 3 of local.pool at 0.10 EUR per hour, until 2027-01-28T11:37:54Z	peer:buyer	local.pool
19	2026-12-29 11:37:54.127669+00	admin	token.created	oslo	Created with the role peer	\N	\N
20	2026-12-29 11:37:54.157554+00	peer:oslo	sale.held	tx-c7e394394907b1db38a802d57123e19f	cpu 1, memory 4Gi, pods 3 of pool, held until 2026-12-29T11:42:54Z	peer:oslo	local.pool
21	2026-12-29 11:37:54.188234+00	admin	flavor.created	shrunk	Offers cpu 4, memory 32Gi, pods 110	\N	local.shrunk
22	2026-12-29 11:37:54.203127+00	admin	flavor.created	repriced	Offers cpu 4, memory 32Gi, pods 110	\N	local.repriced
23	2026-12-29 11:37:54.324703+00	peer:buyer	sale.held	tx-f4be19152d46ac1ccec30c33258953ca	cpu 3, memory 24Gi, pods 82 of shrunk, held until 2026-12-29T11:42:54Z	peer:buyer	local.shrunk
24	2026-12-29 11:37:54.341574+00	peer:buyer	contract.signed	con-1a2c197b3959dceb5dbc049	cpu 3, memory 24Gi, pods 82 of local.shrunk at an unknown price, until 2027-01-28T11:37:54Z	peer:buyer	local.shrunk
25	2026-12-29 11:37:54.362782+00	peer:buyer	sale.held	tx-85012a84673446a36b8510180277a870	cpu 3, memory 24Gi, pods 82 of repriced, held until 2026-12-29T11:42:54Z	peer:buyer	local.repriced
26	2026-12-29 11:37:54.378241+00	peer:buyer	contract.signed	con-1a2c197b3bbdd1bc07183c4	cpu 3, memory 24Gi, pods 82 of local.repriced at 0.75 EUR per hour, until 2027-01-28T11:37:54Z	peer:buyer	local.repriced
27	2026-12-29 11:37:54.41922+00	admin	flavor.updated	shrunk	Offers cpu 2, memory 32Gi, pods 110. That is short of what is in use by cpu 1: selling stops and its contracts are flagged	\N	local.shrunk
28	2026-12-29 11:37:54.432298+00	admin	flavor.updated	repriced	Offers cpu 4, memory 32Gi, pods 110	\N	local.repriced
29	2026-12-29 11:37:54.455892+00	peer:buyer	contract.renewed	con-1a2c197b3bbdd1bc07183c4	At 1.50 EUR per hour, until 2027-01-29T11:37:54Z	peer:buyer	local.repriced
30	2026-12-29 11:37:54.636859+00	admin	flavor.created	deleted	Offers cpu 2, memory 32Gi, pods 110	\N	local.deleted
31	2026-12-29 11:37:54.644168+00	admin	flavor.created	full	Offers cpu 2, memory 32Gi, pods 110	\N	local.full
32	2026-12-29 11:37:54.654789+00	admin	flavor.created	spot	Offers cpu 2, memory 32Gi, pods 110	\N	local.spot
33	2026-12-29 11:37:54.881256+00	admin	flavor.withdrawn	deleted	Withdrawn	\N	local.deleted
34	2026-12-29 11:37:54.894657+00	admin	contract.signed	con-1a2c197b5cf84a2f31eea0c	cpu 2, memory 32Gi, pods 110 of local.full at 0.03 EUR per hour, until 2027-01-28T11:37:54Z	admin	local.full
35	2026-12-29 11:37:54.894657+00	admin	reservation.purchased	res-1a2c197b5cff07f058db78f	cpu 2, memory 32Gi, pods 110 of local.full, as con-1a2c197b5cf84a2f31eea0c	admin	local.full
36	2026-12-29 11:37:55.064027+00	peer:buyer	sale.held	tx-578115197b8a59f4f5dc3c98eb145b00	cpu 1, memory 16Gi, pods 55 of spot, held until 2026-12-29T12:37:55Z	peer:buyer	local.spot
37	2026-12-29 11:37:55.097312+00	peer:buyer	sale.held	tx-b84b4c398953fe42c271d623a539bc21	cpu 2, memory 4Gi, pods 5 of pool, held until 2026-12-29T11:42:55Z	peer:buyer	local.pool
38	2026-12-29 11:37:55.115712+00	peer:buyer	contract.signed	con-1a2c197b699097c340da9fa	cpu 2, memory 4Gi, pods 5 of local.pool at 0.20 EUR per hour, until 2027-01-28T11:37:55Z	peer:buyer	local.pool
39	2026-12-29 11:37:55.335043+00	peer:buyer	handover.requested	con-1a2c197b699097c340da9fa	cpu 2, memory 4Gi, pods 5, as broker-con-1a2c197b699097c340da9fa	peer:buyer	\N
40	2026-12-29 11:37:55.675088+00	system	handover.provisioning	con-1a2c197b699097c340da9fa	Waiting for the seller's cluster to put the quota in force	peer:buyer	\N
41	2026-12-29 11:37:56.172623+00	system	handover.ready	con-1a2c197b699097c340da9fa	The namespace broker-con-1a2c197b699097c340da9fa is ready	peer:buyer	\N
42	2026-12-29 11:37:56.512571+00	peer:buyer	sale.held	tx-f636f529342a0c2c34c48702f926c8da	cpu 1, memory 2Gi, pods 6 of far, held until 2026-12-29T11:42:56Z	peer:buyer	local.far
43	2026-12-29 11:37:56.537544+00	peer:buyer	contract.signed	con-1a2c197bc20706518a51508	cpu 1, memory 2Gi, pods 6 of local.far at 43.75 USD per month, until 2027-01-28T11:37:56Z	peer:buyer	local.far
44	2026-12-29 11:37:56.589695+00	peer:buyer	sale.held	tx-fe6a5da1a40ba59727e35bf874463aab	cpu 1, memory 2Gi, pods 6 of far, held until 2026-12-29T11:42:56Z	peer:buyer	local.far
45	2026-12-29 11:37:56.602603+00	peer:buyer	contract.signed	con-1a2c197bc6e6ef5c7cd32de	cpu 1, memory 2Gi, pods 6 of local.far at 43.75 USD per month, until 2027-01-28T11:37:56Z	peer:buyer	local.far
46	2026-12-29 11:37:56.650642+00	peer:buyer	sale.held	tx-15752d69576e9fa9a97b245a0f3a5efa	cpu 1, memory 4Gi, pods 3 of pool, held until 2026-12-29T11:42:56Z	peer:buyer	local.pool
47	2026-12-29 11:37:56.665022+00	peer:buyer	contract.signed	con-1a2c197bcabfe8ac8b537f3	cpu 1, memory 4Gi, pods 3 of local.pool at 0.10 EUR per hour, until 2027-01-28T11:37:56Z	peer:buyer	local.pool
48	2026-12-29 11:37:56.688664+00	peer:buyer	sale.held	tx-23ad4a8bc081552d85452890fd1da33a	cpu 1, memory 4Gi, pods 3 of pool, held until 2026-12-29T12:37:56Z	peer:buyer	local.pool
\.
COPY public.facts (id, value) FROM stdin;
node-id	seller
key-check	bf6de9f0d98d7b8cfb4b162997fbc944
currency	EUR
\.
COPY public.flavors (id, peer, name, offer, updated_at, type, architecture, gpu_model, country, category, terms, latency, carbon, currency, whole_cost, least_cost, cpu_cost, memory_cost, pods_cost, storage_cost, gpu_cost, source, grain_cpu, grain_memory, grain_pods, grain_storage, grain_gpu, grain_instances, step_cpu, step_memory, step_pods, step_storage, step_gpu, step_instances) FROM stdin;
local.pool	local	pool	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{},"node":"node-7","forSale":true}	2026-12-29 11:37:53.281501+00	K8Slice	amd64	\N	\N	\N		\N	1e+200	EUR	3.2	0.02909090909090909	0.0001	2.3283064365386964e-11	0.02909090909090909	3.2	3.2	declared	1	1	1	1	1	1	1	1	1	1	1	1
local.far	local	far	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}	2026-12-29 11:37:53.501624+00	K8Slice	amd64	\N	\N	\N		\N	1e+200	USD	1e+200	1e+200	1e+100	1e+100	1e+100	1e+100	1e+100	declared	1	1	1	1	1	1	1	1	1	1	1	1
local.shrunk	local	shrunk	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"2","memory":"32Gi","pods":110},"minimum":{},"step":{},"labels":{},"forSale":true}	2026-12-29 11:37:54.41922+00	K8Slice	amd64	\N	\N	\N		\N	1e+200	\N	1e+200	1e+200	1e+100	1e+100	1e+100	1e+100	1e+100	declared	1	1	1	1	1	1	1	1	1	1	1	1
local.repriced	local	repriced	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"4","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"2.00","currency":"EUR","period":"hour"},"labels":{},"forSale":true}	2026-12-29 11:37:54.432298+00	K8Slice	amd64	\N	\N	\N		\N	1e+200	EUR	2	0.01818181818181818	0.0005	5.820766091346741e-11	0.01818181818181818	2	2	declared	1	1	1	1	1	1	1	1	1	1	1	1
local.full	local	full	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"2","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"0.03","currency":"EUR","period":"hour"},"labels":{"tier":"spot"},"forSale":true}	2026-12-29 11:37:54.644168+00	K8Slice	amd64	\N	\N	\N	\n["tier", "spot"]\n	\N	1e+200	EUR	0.03	0.00027272727272727274	1.5e-05	8.731149137020111e-13	0.00027272727272727274	0.03	0.03	declared	1	1	1	1	1	1	1	1	1	1	1	1
local.spot	local	spot	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"2","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"0.04","currency":"EUR","period":"hour"},"labels":{"tier":"spot"},"forSale":true}	2026-12-29 11:37:54.654789+00	K8Slice	amd64	\N	\N	\N	\n["tier", "spot"]\n	\N	1e+200	EUR	0.04	0.0003636363636363636	2e-05	1.1641532182693482e-12	0.0003636363636363636	0.04	0.04	declared	1	1	1	1	1	1	1	1	1	1	1	1
\.
COPY public.handovers (id, owner, message, workload, endpoints, sealed_credentials, sealed_kubeconfig, token_expires_at, ends_at, due_at, busy_until, created_at, updated_at, ended_at, phase, cause, applied, token_for, refresh_at) FROM stdin;
con-1a2c197b699097c340da9fa	peer:buyer	The namespace broker-con-1a2c197b699097c340da9fa is ready	\N	[]	gAAAAABrM5uUiNj2rIikp0g1dHvH2dLaaT5DtDHlUYmQi4B3mCMZMAMiWlV9CqME6GSZ7lyu8vdomMTXrJNfCwLbMd7bCwi2QQ==	gAAAAABrM5uULHZ95yZBLH5jzkOh4hRmnLQn9lojfqz5coELU62B3wJvf_bK4dwnDwHzilSjO0GHZpllSBW8THjha5-UfvxhuNIojPVWI1NdVVWGouuYekKKwOAvUSzZQ2FW7dHM9tvFYWslOgULFPF8DyEoVpVmd-Sca6vIDqqOAEOpgm2btn3rVG_KzKCc1lwC-Z2bP-VR-19SfropnnHjZHCqyYoQNeDt7-g3YYgK4FK_IK887nS4Ym8WyW_44a__wu0eOvKBgwFBVKq6BWSNFBCtmoSmNhtNmN8HsoLQ-0iCQBGbdlRwnGXAIdsAlOUF2lqv9Pu9pgRZp0fDPAseRUdQSpoacHcsAEcfocHR8Ht6LQ0SMO_bTE8Kz4Slq7HBvrACEqxx4WsIj6mOV0jUSAYpmFxDwyP0GjmJS4AMK0qb1QBDzpG45WxxH22dLJIhh_S33mpxcqxr7hfs_VIl5b00Lw2TLeY0psQ0DqfxXyioBVzOF8wL9go0_AcXNPn2F3Ra99NIa0dkc2o6X78ClMB6RbiVpB4aGwYuvM2Fbpy6wuw8js0AQ4FTURPfKecM-G3MOeh1B7W3epyxLtgKCNPbtiy8_Lzcq3SXtpd2g1MVvx_ddxtX8ltGzgaO-mgyS5bFzcV9_lWAuoUy7ngFScxBeEIOwWWKyqoxW9ySSXy4WTkHnW3Xm9wsZ7ZbsBnhmGD3uMh55QrvRfUKLtFZ7Gz-pCCw9LsuolL04DCDzjvbeLo23Zq3IIX8ro6vR4zqUtDjNpgSyTpS2yhMg-FtU86dkhHZyBNFJ8VCpJK249epSzAAYEnW-XlM5Ud7zx4LHjlPOS9tCSkeEZ_Ko62O0AEvbbj7Il1Az4zXTxOJ8FlPq7m08cmgaCek9YN4gBPRpwmzVWxI-PIasa7XyNBnig3aJEN4YyLiF9WjXTzTmy9ciwRUt0MY1_DggbYLxx06m6gKs7qxtRTltOfbmKbqqIz7T72gsvDRsOyzRXoROc59iNkgxoPtWB81W6Uj3oMYhm9rjEdiRnZlAiSidYoIg-_X8mnKn7T_eCA-1mHF9Jr76e51hFuxagcKklkh8aE9a0v7OlBC5iVdnwoA8S0Qlc8pdAGXa2t4zCxu4EGqht7AxabIedWmJwXxmNUt7w2f0WI0g9BdJAfJkEd-5hr93ujUfLW_g3suJwN7HSoanlas-F36dkO0Tx_H-Fey_YOluiFJSy6OqcGtxy60TGbrD-6JOlVDYwWg8miUf3yvJrZGkIDJgAy4WwlhChMGafvJes4x9e5hQy_L-aQlSLootANSNomyxQozlw4tnBx1ObiySK47KBldFgJQCSf6mSenhId4kuDFrS6LmjXcj_eqeenglN1F1w-fEpRgoa4VO-5MnnIgROM0j-domIyDGB4EmB2X_TY41lQ9-_OfopnIFrHbsjedURue80U-2NFeKCxVWO77Av4Dn4t8Awab5mawLKAMmWOTQtUu5NwdwJgUdLdyWJagRlJUMcuX2q4nzH0ebpDisFuIbs-ZR7NQVnsjUiKxWHvFCMuZLTHh2tsgAZ-v5q_Q-lcwWs6HHCgPTIFRIrjBlR22SyZsbYZrKHiy2Ps50hzIm9BEsiFLJCXCllk_-NrpM_STuXzL8BRaGBOspxfqMgH9-DhXCnQ5x8x8EEO4JcGwZ8-ISjki8yO2KnezWqUMpsW7UOCAwmE9UMcDa8niov7aNTk0KOAaOxAGWg0yCnA_a3omLOrwAvfhob1YMsicnjwYZwztqLajfXJzISFKktFbzGveSBPUYlvZmVPMn5NdEAyIEKZxgSYbHvCvvt0C9M7SGSrWH1SV2DU_x1bNJyIURmyCbPwucM8O6nyTv54kEbQRgg-uXXedH13c4NUnNuVPdm1AqfRJ2X3QwIRlSey6sVHEyp62Xern6WqRDkyhkNkQ4EUOOEhMIhZQo7IzNB1yrwWmhCD1UH8j8S1qVIUk2ggwZqEedo2jEdetieYT9xVeTCu6z9u-NIe7vcpbpXjSPpcpwY8AT9qJGMz0knXeWL-0tSq77LTur7JeOnnpshd28KJOULxxCovDYtdRPIn7jAeKsn3d9WVLRzjMj-sJvoKCAAzaFTNFyer25Ldz0iIMRlmjOTbFPKFsErnGUXYoiY8aQnoHyw7tSBWHiRQBXAD1aNJ5Z-yBDlJL0lby_X0OWXH1dtAzWlG8D0Dtgn04CXtLHGb6P8zN3F9qLPFZJyd1Hsu55nq7XTsPpqByoZ-t-rstdiQpj6PZaHf9_u_qiN4H3oO0ulntX1ItgdTuH7iNQEb9MZ-yjUspTJIFXktApnkT6LViWWNbBuctb9-wcckLXZ0KV1drjyZcub7c_48afoILHGkh13githx7vk8g1Zgm24A2ObrZ0afAHNq95_3Xd0YXE-9hBmwKzGUtoqLFmyISQR2OdN0uVotSixEmy5ir13YbwcQA-wAk0mT-L5KEuy7_7Th0TFIQOpxXa_T2EVeIzTldIu2CTt_rpwc9twwsmG1oMA0ntlpiRUm3GbXPh-g68u9g-QIwJbFT4aiFB9rfi09lCkz6o3vUOLXCb6vwn3E2vDu58KDJP8mpMzS47b0vXkuS7wS4BxeQ6wjOUMGW40yQwAsS0-uBjagMp3U6amxvdbF7zkXkzYjwE3TKdk8E1A79Lg9ygPzDh1IxFiweFR4xKb3N0hv78GCizH3qfN40hGy6IgUKT7oaNi-sKiPc6uTM9Z4v7st7-JZtkRFKLVDS2wfOAspKBDJGOJnIXdZGrgDRjLWo6j4PxQP02A7i0QLlkSYmliZ-gvqDd5Lp52aqoDx9uFam_MNMYoh5V0toyhOACxq8OQRDiY1MW0noIqUIO1udgcoHaKNyHvrfEeKTy_lpB7hPEXwyxNJM2WYwEsbUJQTXsVX7GmNdqcgmhEVkBAOsiZRg5t7rPyy7RU_K1iJJNJCvyfdslEbxZF90wSizucpgBMCUeL4BdDtoywenwbCr5APq5Zy9XAXNJmBV-fa_w29h_76OxX9mdxQCWr_hLFLYkV6SqqkijhduWokDdPT7TReyXGDQe18FWhitAf-z7w_0-xDsXINQui8InqmrklCjcJOaMKlqJUwaxOR6QXef_YQfx2--oDkR4r005xzfIhB1v1f3zhqchPVszDfZrTc-QfqbHxrOFe86Pl6T_dl3L772g1yx9WBm9PHmzGkZEp5lEv8ckrFZfPryMbzjbm5ww11AJNifE5ZzbYNef2lngKdh_BDYbvQLPTugZPRGggU38ESeIVXCM9czFiAsycoUG3kl4-HK9bB45DbBmptcbUTOgIVWJsDrBBJBHXkc2aigV415Wujpga3mEnj5bJHj-1ppdE8g1xEx71lWSiSP0qM_UqggAMp0Bf52PFfa_fc2eGgYT4QE9esaduCJ87H7Bn-5Jr8MJEmDkDwE42FpAE0qzeP1ohpq32gaGHe5OZ7Sh4BCYZ8lPKdTuGu8E6aXce14wHaHuFUIV8VNiYhXBDYRED8-Wplu9BIuSe_CxhyI4PM8LRBqIvNaLK1ZGXty2KXYigIz7DZglQzQRPestyMDOVCB0fBzZUuI4uKIRnX80S-CNwKv17T-N2BVw7NQ6rYMLNZN5XQSDqmVcT15GOWoLAB5b2GtmzD4WbYuZdKPAssrslHpEc3_4hNf-pNT2DWq6XTAnK_iXA8esO3hGq1yXVtDEc331mqIpVt9ljrh3rFmegcs-aGo1Z_OLCQdaGWGGnpJjJ3Yjunyzyni3B-ph7zYCTdGN4cWnVLCEc6WBvTfZL8-MUmu-9rARILim2xuwenMYuXiw7GX6rlmFlITcLmq0JMSeGVmXs-QkVlJzmw7Nw1lE--YFdmEgXdtCwDW4k8vClJZPcsDGSqfrSIbHqK69AgRWrLHbwt_egonfoUiTr0fi8MZSgarmyGfxj3TjsyB8beVFmPsivHhFdhHc70biZSnogkFNxvybzxpQNUxJ-F4KNMExkAkRIo6fy_RSQVaXy9VT5p2LjjaWAcqg0H5R-jyM0qbBSjz5c_GWUl4XR5xBcZpSMsWqkNoM62ON7xJYeSMzVyt7ALP_IXLXI4O--g1EEvPNY5Vq_JbDkL6bDB7T-UBaEw8eKQfWX0xcKamIN5Rmm8plokHK0z2fNzNCpuxflL5abZh1hEzyHG6Rte3chiRtrqbKQIkwdexekRo2riAH54DO9aAmdEi8obBsCoztnilUC79arvviOyBIzXEqa0JTTdQirvU0Q89VP_rM_t8EE7Nk599ewuuRFUrb_-8r1kOBsLwuI0YYL8y-ohXM_PeLbKmo5o9b_wfaoXQ7f3k2z0yB6fteweFpk75XOg07_HJYumd-zPVp4hBHCI0QjgN0zanTBSUA6HKX_3jriob0xD3gSVwACY4Oma_K2mOMesZ8mv_QW1gYF1OLTZ2VN1_mr1SeQJqrVZlaXxIvHd--eO2sYTo-Pfhze7Miw2Icp5L91yOzOOZOGNH0M2lybSYkcvva6OpHpEJt6qENDPxngpfk9VczYDcWDlo8jK_Ak5uivA8p_GcJPglbGf_RqCIER9q1zizIAy0KDGLfNj_eUDAydM4fti4sXUU8G2poo8Yd3aktmTb8mqQWObHRffY7RYZYStc8-IU62RgU9JgljPlaQ7ksHaSHd1a8ru5jtsNtLlCbi67RAE8p_Y6G_qtnt4oFlJclLJs30MUMpU45CBjPjjI2dvU6z0HxXuuCLQdOHpXekHv33GD6P1nDXk3IJmWikXsZqwrWBqClKbMgoDth5vjWtcc0FiwGrOQn00OXkSlYH2CgxQ2YfXJas9PJ9RAif10LiTl7eJJwb02C0V9vN6-9JolkEdsCPf_8mHbRlLQ0mfDqe1jXQpd63aIcCRVx_Ofykty9PLTcRNiHh-PzxQw4NCDqlOMS1-eo1CXE3BYjQknxVUmh6J3xjqBbOo_49QWfAf5wGxoOVwugIyl7KSwmR2b36c9r0UMsU1nDM1fHLd7ZcOXkyiFn4BnuHEC-WIjxa-E3IbFNO4zG8RjiiECWEAJknYUBZ_-39wcZVAEqKSV-1xCwCNlHiEkoJpoLbJJVgNhqYfAbesi32hBTioTlwZF3LOByRkxvogLlPo9fa4i-QdDxNUmrC1QAiSEnsR9EJseFZURjVz1mM71M64E_jX0AnQX4sNxh52feIhw84zUZfTiXhiH2rs9vqIHYsq4zrWWXN9IguEwSMVu_THccerzySRRgmoyln10pLBxVUSzHyBst-wNLOVrp4tiP8zgmFqVFCWjeXMKH4UtT_1jOCSL3mrms2GsOshQ2rbIfYse0lPl1CvAgIVTdv3vPCDsz2fuqWYf2oA4IKJaVkIMnhX9A2W-3WfKMJJK9ORkE56WYa4ZKTeflnPN6y3GoMnu5OqlPPCTFlSMlHkbjjwTp1J-UlRfGqqP0k30nC7Zsws4T1ZjPJhPle5f_qSeCWRApTt5WUoz7n_K0OkGhsjBsYu6eN9o_xsYJ5Igj0vJb-2Zo_3-yOQnltiTzLQ48IOFyGFACyMNLDAuMBTzNvTG-m5UYwZx7AjWcDgjOW1CQU91LAWSon7W26d4JSHBpR6TZbL9IQMsTnJU9kd7VeJd9WxQoYkPgBBNKnxtObVhDh5O1fa7QTlZ3dLXF9exl0jx4O88y0wkFdQoeXGsbcSePHzcQNiO3UocdNODHWFS1JBVeOTNO70M570lWqGEZv3qZl9UU38axP2ARUzBeYraem1UIXVl_qo3c8OpDmdZPZHBK2UU-rIkQ4Ar1ikU6bQDthB0bMy_blZGIhi6gQPYBoQNfyfN6HIZLD1K_GdRgj3mTljI1DbzA5F4jHmsL8WXOlx9e8-f0dC3rDTthWyaNIg=	2026-12-29 12:37:56.172623+00	\N	2026-12-29 11:38:26.172623+00	\N	2026-12-29 11:37:55.335043+00	2026-12-29 11:37:56.172623+00	\N	Ready	\N	{"Namespace/broker-con-1a2c197b699097c340da9fa":"237f3f789190460e302365d55696d0ad","ResourceQuota/broker-contract":"98b0395efd26620c33e530bf51b4f4ed","ResourceQuota/broker-no-critical-pods":"f23c61e5cd852adb2f59e382340d5794","LimitRange/broker-contract":"44255049ca1071200cdbdd63772ab77a","NetworkPolicy/broker-contract":"85cbcfc17197cb672573bc329a792a4a","ServiceAccount/broker-tenant":"a9230590a770c40a1c196490cb5a09a9","RoleBinding/broker-tenant":"222df595a46d1a3b8b609f49d1f61291"}	391a04b5fd94f860a5a56fe98888becd	2026-12-29 12:07:56.158486+00
\.
COPY public.heartbeats (id, at) FROM stdin;
operator	2026-12-29 11:37:55.08438+00
\.
COPY public.holds (id, pool, owner, state, expires_at, ended_at, amounts_cpu, amounts_memory, amounts_pods, amounts_storage, amounts_gpu, amounts_instances) FROM stdin;
tx-544a996518aa93de13bd9b6e93e49366	local.far	peer:buyer	sold	\N	\N	1000	2147483648	6	0	0	0
tx-f4bd80a71b41f23eba67ca8e8e898790	local.far	peer:buyer	sold	\N	\N	1000	2147483648	6	0	0	0
tx-2fd9bc52e8b4a26ba4b48237080f4bd6	local.pool	peer:buyer	sold	\N	\N	1000	4294967296	3	0	0	0
tx-37f663ef1147871288fcc7f2b753c5e3	local.far	peer:buyer	held	2026-12-29 12:37:53.960927+00	\N	1000	2147483648	6	0	0	0
tx-2e58d768a86bc7e5e88ace79f4486ec7	local.pool	peer:buyer	held	2026-12-29 12:37:53.960927+00	\N	1000	4294967296	3	0	0	0
tx-adbec55ed70767b7c5c37a7c16d96667	local.far	peer:buyer	sold	\N	\N	1000	2147483648	6	0	0	0
tx-6633d50bf781e66101f2ee11f06ee592	local.pool	peer:buyer	sold	\N	\N	1000	4294967296	3	0	0	0
tx-c7e394394907b1db38a802d57123e19f	local.pool	peer:oslo	held	2026-12-29 11:42:54.157554+00	\N	1000	4294967296	3	0	0	0
tx-f4be19152d46ac1ccec30c33258953ca	local.shrunk	peer:buyer	sold	\N	\N	3000	25769803776	82	0	0	0
tx-85012a84673446a36b8510180277a870	local.repriced	peer:buyer	sold	\N	\N	3000	25769803776	82	0	0	0
hold-1a2c197b5cfb91155e0e304	local.full	admin	sold	\N	\N	2000	34359738368	110	0	0	0
tx-578115197b8a59f4f5dc3c98eb145b00	local.spot	peer:buyer	held	2026-12-29 12:37:55.064027+00	\N	1000	17179869184	55	0	0	0
tx-b84b4c398953fe42c271d623a539bc21	local.pool	peer:buyer	sold	\N	\N	2000	4294967296	5	0	0	0
tx-f636f529342a0c2c34c48702f926c8da	local.far	peer:buyer	sold	\N	\N	1000	2147483648	6	0	0	0
tx-fe6a5da1a40ba59727e35bf874463aab	local.far	peer:buyer	sold	\N	\N	1000	2147483648	6	0	0	0
tx-15752d69576e9fa9a97b245a0f3a5efa	local.pool	peer:buyer	sold	\N	\N	1000	4294967296	3	0	0	0
tx-23ad4a8bc081552d85452890fd1da33a	local.pool	peer:buyer	held	2026-12-29 12:37:56.688664+00	\N	1000	4294967296	3	0	0	0
\.
COPY public.namespace_limits (id, limits) FROM stdin;
\.
COPY public.peers (id, url, sealed_token, ca_cert, allow_http, source, created_at, node_id, extended, outcome, detail, latency_ms, checked_at, seen_at, etag, revision, contracts_mark) FROM stdin;
\.
COPY public.pools (id, sold, open_holds, selling, version, restocked_at, capacity_cpu, capacity_memory, capacity_pods, capacity_storage, capacity_gpu, capacity_instances, used_cpu, used_memory, used_pods, used_storage, used_gpu, used_instances, overhang_cpu, overhang_memory, overhang_pods, overhang_storage, overhang_gpu, overhang_instances, elsewhere_cpu, elsewhere_memory, elsewhere_pods, elsewhere_storage, elsewhere_gpu, elsewhere_instances) FROM stdin;
local.deleted	[0, 0, 0, 0, 0, 0]	0	f	2	2026-12-29 11:37:54.881256+00	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0
local.full	[2000, 34359738368, 110, 0, 0, 0]	0	t	2	2026-12-29 11:37:54.644168+00	2000	34359738368	110	0	0	0	2000	34359738368	110	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0
local.spot	[0, 0, 0, 0, 0, 0]	1	t	2	2026-12-29 11:37:54.654789+00	2000	34359738368	110	0	0	0	1000	17179869184	55	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0
local.far	[5000, 10737418240, 30, 0, 0, 0]	1	t	7	2026-12-29 11:37:53.501624+00	16000	34359738368	110	0	0	0	6000	12884901888	36	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0
local.pool	[5000, 17179869184, 14, 0, 0, 0]	3	t	8	2026-12-29 11:37:53.281501+00	32000	137438953472	110	0	0	0	8000	30064771072	23	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0
local.shrunk	[3000, 25769803776, 82, 0, 0, 0]	0	t	3	2026-12-29 11:37:54.41922+00	2000	34359738368	110	0	0	0	3000	25769803776	82	0	0	0	1000	0	0	0	0	0	0	0	0	0	0	0
local.repriced	[3000, 25769803776, 82, 0, 0, 0]	0	t	3	2026-12-29 11:37:54.432298+00	4000	34359738368	110	0	0	0	3000	25769803776	82	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0
\.
COPY public.receipts (id, fingerprint, result, refusal, created_at) FROM stdin;
544a996518aa93de13bd9b6e93e49366	7ba422d7f65484236b04789fef497e91	tx-544a996518aa93de13bd9b6e93e49366	\N	2026-12-29 11:37:53.666818+00
f4bd80a71b41f23eba67ca8e8e898790	7ba422d7f65484236b04789fef497e91	tx-f4bd80a71b41f23eba67ca8e8e898790	\N	2026-12-29 11:37:53.781815+00
2fd9bc52e8b4a26ba4b48237080f4bd6	cd1a0da0aa9fc34446a81816e2fc02ff	tx-2fd9bc52e8b4a26ba4b48237080f4bd6	\N	2026-12-29 11:37:53.901385+00
37f663ef1147871288fcc7f2b753c5e3	bbe6ae07626168f73c9b5f1ca4084886	tx-37f663ef1147871288fcc7f2b753c5e3	\N	2026-12-29 11:37:53.960927+00
2e58d768a86bc7e5e88ace79f4486ec7	9007e714834167822873a89a9d874d03	tx-2e58d768a86bc7e5e88ace79f4486ec7	\N	2026-12-29 11:37:53.960927+00
adbec55ed70767b7c5c37a7c16d96667	7ba422d7f65484236b04789fef497e91	tx-adbec55ed70767b7c5c37a7c16d96667	\N	2026-12-29 11:37:54.017268+00
6633d50bf781e66101f2ee11f06ee592	cd1a0da0aa9fc34446a81816e2fc02ff	tx-6633d50bf781e66101f2ee11f06ee592	\N	2026-12-29 11:37:54.017268+00
8922d5f6c0adae690b5a83dac7332490	bbdef62bfa8dfe678b8fd97e25b1ced9	gAAAAABrM5uSprlh3T_G6dCxrX94-59EFdywNahuwi61GoL6J4FeHNn3MoA59LSvPW255kW0-JPdblv4xWlFUz93DSx5tJnxK_1rJfPwbpLmku19WzJiqqqewylz2j4TZCIZSomeCTyW	\N	2026-12-29 11:37:54.127669+00
c7e394394907b1db38a802d57123e19f	3a8bfd450022e55bb5e9f558f95542df	tx-c7e394394907b1db38a802d57123e19f	\N	2026-12-29 11:37:54.157554+00
f4be19152d46ac1ccec30c33258953ca	a549e2ea82d0e1a851ca478223e85a08	tx-f4be19152d46ac1ccec30c33258953ca	\N	2026-12-29 11:37:54.324703+00
85012a84673446a36b8510180277a870	919d9722d8ae439184575790cb76b353	tx-85012a84673446a36b8510180277a870	\N	2026-12-29 11:37:54.362782+00
35b1113aa1962eaaf9a8e5c0fb2160c7	3e323c466064885f14f77d06f84e00c6	\N	{"code":"not-found","detail":"There is no flavor named 'deleted'."}	2026-12-29 11:37:54.953615+00
c735107a5404b1584462ac14ecd24091	7ec81a197765d59ed5707ee6b88b6aeb	\N	{"code":"candidate-unavailable","detail":"local.full cannot give this (cpu: asked 1, free 0; memory: asked 16Gi, free 0; pods: asked 55, free 0). Ask for less, or choose another.","candidate":"local.full","shortfall":[{"constraint":"cpu","asked":"1","free":"0"},{"constraint":"memory","asked":"16Gi","free":"0"},{"constraint":"pods","asked":55,"free":0}]}	2026-12-29 11:37:54.995293+00
578115197b8a59f4f5dc3c98eb145b00	84368ea2571845d49d3d8eb6612bd40f	tx-578115197b8a59f4f5dc3c98eb145b00	\N	2026-12-29 11:37:55.064027+00
b84b4c398953fe42c271d623a539bc21	76f9942776c40f08b44b365e74ead1f0	tx-b84b4c398953fe42c271d623a539bc21	\N	2026-12-29 11:37:55.097312+00
f636f529342a0c2c34c48702f926c8da	7ba422d7f65484236b04789fef497e91	tx-f636f529342a0c2c34c48702f926c8da	\N	2026-12-29 11:37:56.512571+00
fe6a5da1a40ba59727e35bf874463aab	7ba422d7f65484236b04789fef497e91	tx-fe6a5da1a40ba59727e35bf874463aab	\N	2026-12-29 11:37:56.589695+00
15752d69576e9fa9a97b245a0f3a5efa	cd1a0da0aa9fc34446a81816e2fc02ff	tx-15752d69576e9fa9a97b245a0f3a5efa	\N	2026-12-29 11:37:56.650642+00
23ad4a8bc081552d85452890fd1da33a	9007e714834167822873a89a9d874d03	tx-23ad4a8bc081552d85452890fd1da33a	\N	2026-12-29 11:37:56.688664+00
\.
COPY public.reservations (id, owner, phase, origin, items, bundle, discovery, asked, hold_seconds, buy, duration_seconds, auto_renew, max_cost_per_hour, sealed_configuration, solver_id, candidate, flavor, hold, resources, price, cost_per_hour, expires_at, contract, transaction, intent, attempts, request_id, renewal, tried, limits, problem, due_at, created_at, updated_at, ended_at) FROM stdin;
res-1a2c197b5cff07f058db78f	admin	Purchased	\N	\N	\N	\N	[0, 0, 0, 0, 0, 0]	300	t	2592000	t	\N	\N	\N	local.full	full	hold-1a2c197b5cfb91155e0e304	[2000, 34359738368, 110, 0, 0, 0]	{"amount":"0.03","currency":"EUR","period":"hour"}	0.03	2027-01-28 11:37:54.894657+00	con-1a2c197b5cf84a2f31eea0c	\N	\N	0	\N	\N	\N	\N	\N	2027-01-28 09:37:54.894657+00	2026-12-29 11:37:54.894657+00	2026-12-29 11:37:54.894657+00	\N
\.
COPY public.sales (id, owner, buyer, candidate, flavor, price, duration_seconds, sealed_configuration, contract, created_at) FROM stdin;
tx-544a996518aa93de13bd9b6e93e49366	peer:buyer	{"ID":"buyer","IP":"127.0.0.1:25001","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}	local.far	far	{"amount":"43.75","currency":"USD","period":"month"}	2592000	\N	con-1a2c197b103b39e17867d1d	2026-12-29 11:37:53.666818+00
tx-f4bd80a71b41f23eba67ca8e8e898790	peer:buyer	{"ID":"buyer","IP":"127.0.0.1:25001","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}	local.far	far	{"amount":"43.75","currency":"USD","period":"month"}	2592000	\N	con-1a2c197b176f4a6dd290fb7	2026-12-29 11:37:53.781815+00
tx-2fd9bc52e8b4a26ba4b48237080f4bd6	peer:buyer	{"ID":"buyer","IP":"127.0.0.1:25001","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}	local.pool	pool	{"amount":"0.10","currency":"EUR","period":"hour"}	2592000	\N	con-1a2c197b1eeba6edb767a91	2026-12-29 11:37:53.901385+00
tx-37f663ef1147871288fcc7f2b753c5e3	peer:buyer	{"ID":"buyer","IP":"127.0.0.1:25001","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}	local.far	far	{"amount":"43.75","currency":"USD","period":"month"}	2592000	\N	con-1a2c197b229892dd67112f1	2026-12-29 11:37:53.960927+00
tx-2e58d768a86bc7e5e88ace79f4486ec7	peer:buyer	{"ID":"buyer","IP":"127.0.0.1:25001","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}	local.pool	pool	{"amount":"0.10","currency":"EUR","period":"hour"}	2592000	\N	con-1a2c197b2295529b918b831	2026-12-29 11:37:53.960927+00
tx-adbec55ed70767b7c5c37a7c16d96667	peer:buyer	{"ID":"buyer","IP":"127.0.0.1:25001","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}	local.far	far	{"amount":"43.75","currency":"USD","period":"month"}	2592000	\N	con-1a2c197b26231f22540d9d1	2026-12-29 11:37:54.017268+00
tx-6633d50bf781e66101f2ee11f06ee592	peer:buyer	{"ID":"buyer","IP":"127.0.0.1:25001","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}	local.pool	pool	{"amount":"0.10","currency":"EUR","period":"hour"}	2592000	\N	con-1a2c197b2624015bd0f7322	2026-12-29 11:37:54.017268+00
tx-c7e394394907b1db38a802d57123e19f	peer:oslo	{"ID":"oslo","IP":"oslo.example:3004","domain":"example","additionalInformation":{"liqoID":"liqo-7"}}	local.pool	pool	{"amount":"0.10","currency":"EUR","period":"hour"}	31536000	\N	con-1a2c197b2eeabdd9c6d24eb	2026-12-29 11:37:54.157554+00
tx-f4be19152d46ac1ccec30c33258953ca	peer:buyer	{"ID":"buyer","IP":"127.0.0.1:25001","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}	local.shrunk	shrunk	\N	2592000	\N	con-1a2c197b3959dceb5dbc049	2026-12-29 11:37:54.324703+00
tx-85012a84673446a36b8510180277a870	peer:buyer	{"ID":"buyer","IP":"127.0.0.1:25001","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}	local.repriced	repriced	{"amount":"0.75","currency":"EUR","period":"hour"}	2592000	\N	con-1a2c197b3bbdd1bc07183c4	2026-12-29 11:37:54.362782+00
tx-578115197b8a59f4f5dc3c98eb145b00	peer:buyer	{"ID":"buyer","IP":"127.0.0.1:25001","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}	local.spot	spot	{"amount":"0.02","currency":"EUR","period":"hour"}	2592000	\N	con-1a2c197b67813d0232d17dc	2026-12-29 11:37:55.064027+00
tx-b84b4c398953fe42c271d623a539bc21	peer:buyer	{"ID":"buyer","IP":"127.0.0.1:25001","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}	local.pool	pool	{"amount":"0.20","currency":"EUR","period":"hour"}	2592000	\N	con-1a2c197b699097c340da9fa	2026-12-29 11:37:55.097312+00
tx-f636f529342a0c2c34c48702f926c8da	peer:buyer	{"ID":"buyer","IP":"127.0.0.1:25001","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}	local.far	far	{"amount":"43.75","currency":"USD","period":"month"}	2592000	\N	con-1a2c197bc20706518a51508	2026-12-29 11:37:56.512571+00
tx-fe6a5da1a40ba59727e35bf874463aab	peer:buyer	{"ID":"buyer","IP":"127.0.0.1:25001","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}	local.far	far	{"amount":"43.75","currency":"USD","period":"month"}	2592000	\N	con-1a2c197bc6e6ef5c7cd32de	2026-12-29 11:37:56.589695+00
tx-15752d69576e9fa9a97b245a0f3a5efa	peer:buyer	{"ID":"buyer","IP":"127.0.0.1:25001","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}	local.pool	pool	{"amount":"0.10","currency":"EUR","period":"hour"}	2592000	\N	con-1a2c197bcabfe8ac8b537f3	2026-12-29 11:37:56.650642+00
tx-23ad4a8bc081552d85452890fd1da33a	peer:buyer	{"ID":"buyer","IP":"127.0.0.1:25001","domain":"fluidos.eu","additionalInformation":{"liqoID":"buyer"}}	local.pool	pool	{"amount":"0.10","currency":"EUR","period":"hour"}	2592000	\N	con-1a2c197bcd1cbe11d2bbf72	2026-12-29 11:37:56.688664+00
\.
COPY public.sessions (id, token_hash, is_link, expires_at) FROM stdin;
\.
COPY public.solvers (id, owner, origin, terms, sealed_configuration, phase, reason, message, discovery, claim, reservation, reservation_phase, contract, allocation, allocation_phase, queued_at, wait_until, refusals, retry_at, created_at, updated_at, ended_at) FROM stdin;
\.
COPY public.tokens (id, hash, role, node_id, limits, created_at) FROM stdin;
first	8019d5817c5a656b6867f781e0301811dfe0eccaed56d8ff52703caad1a5bf73	peer	buyer	{"cpu":"64"}	2026-12-29 11:37:53.512978+00
second	2cddb2202833a2e98777a1bcb74e9dc18c537291c93f850ff15a51ca6d1d3556	peer	buyer	{"cpu":"48","holds":30}	2026-12-29 11:37:53.519933+00
third	ea25a0f9178dadfc17b36a135048dc7f9811dbf36565a58ee2dc4918e5f0a3d8	peer	buyer	\N	2026-12-29 11:37:53.528534+00
oslo	d2cea36ba30b29ab266bfd6f0eb9690cf94da24573148f685103b8ab7d48bd63	peer	oslo	\N	2026-12-29 11:37:54.127669+00
\.
SELECT pg_catalog.setval('public.events_id_seq', 48, true);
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
