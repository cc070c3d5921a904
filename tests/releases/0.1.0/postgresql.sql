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
alloc-18cb1a97d89c02effea1b07	ada	The seller seller refused: seller has no cluster to hand over: its operator has never run. Retry once `broker operator` runs there.	\N	[]	\N	\N	\N	\N	\N	\N	2016-01-12 16:34:25.812788+00	2016-01-12 16:34:26.093247+00	2016-01-12 16:34:26.093247+00	con-1a2ae0dbd47c8ecae7ac85d	Failed	not-supported	\N	\N	f	2016-01-12 16:34:25.812788+00
alloc-f1d109b10add6081448e208	ada	Waiting for the seller's operator	\N	[]	\N	\N	\N	\N	2016-01-12 16:34:27.316577+00	\N	2016-01-12 16:34:26.140477+00	2016-01-12 16:34:26.333087+00	\N	con-1a2ae0dbed32607f6a8571f	Provisioning	\N	\N	\N	t	2016-01-12 16:34:26.140477+00
\.
COPY public.blueprints (id, flavor, sealed_templates) FROM stdin;
8865766ae2dd934de04153977de8c866	cache	gAAAAABrLpsPbBmfSMoclPTDX8-FGfEDq46Nj92d6t9KZyA5je8vV70ZlCn5NmZV3uhfHCiuBAIl1YDir4CGyNTKeqEJ8l5KKDiFfQTOVQ6CJZRMOUeknnxKLF_C02lMuhTZzycYMy9oab37-m0SbmcYnzFZvz9zOU_dyZ0Z950jZbUUF8tuul-4Svb8rUpPStZRlq-CL1WzJsXXjWxlynvBXqxpjaqQzz0g2Djk51FuobIpTHO8G6esAaZRYq6SBpjUp6C-jLRRp91AvFkEJDATLPxx30ZOhJiZ8Au1ZUqqsK5SsvyGZFix1fJWdTmipBzTdK-qwhu91xoCk04z5s8Y30lWCYLAazn-v_FtHaBcN-7CBjf2KcJKHqnLl6DcSdng7TQjYQ6kpQitLBXT_Vmnn6Iu7iSxWw9ONP-8JHj7RXdo3bmRs-uSF1anlyTY17-LcoySqTsbA12iM0mv6QHAoYbH3TU7lJtxtqTgO9UqUHfidesWxM7iVJzHvxA34MMKG16HNydinrnzkCxae7suOCvLvq97ketYT9pKYnl_ws7pQ3iWDpJoJh7YaF2dRDW426DCZzGLytnA7LFWD_pDLujtl9xzqsogROwoo3GB3HGe810f3kxgWsqzltwDoy1YGYmui73nQJW9neS7kTXyy-EHxF05cZ2_qXNEoloV8upOdN_vl2qFVy7NucFofOw_GVJHMkHgoAaKEJAUUeajWqxmc8MjZNqCmlFJLditgSwPoylG5uDgquDLjnz_SXV1qxJc8kDVuLrvJ5WdI3eIC1c01aRnUzv-cUEYPjFe5LmzB0VaOwZy2h-QFxy2r-KhX4qzKa4TNjJ2w8-FMgLfcEaIOt_514Li-eDviiAz8f0kiuLgpyrKvVyF3-hBdLKLBFiwBbdtzi5mXkG8vYdcv39i_DYnQ1Olw1PswMkIxMh5FReogbc6GoybNgKHzWHgzz_FzrAlZGJcZpeTtU3h5fCqSvX6wvSKb9_9uTQWK9-kyOZ4RzgtfHDPFdMLq_dqgYwa7zWeze0CRLHzKp2tE2J1qYviAJevNDC2KjBBTzeaQqvpJ2ttCcM_O_iYpkVNUGlPgF_f_YWHedm8y3IV5dF8tLZJWGwORk3yZ5eUx22FfwNUapzIMMn3-wY4vi_dZRB5_zGIKp7ptmF9eHLXFsjWWoenxoqKsZ2mO4x8ja9SNA1D2O3BxoNkkKg7u9Ot79pHGBib
\.
COPY public.candidate_solvers (id, candidate, solver_id, via, claimed_at) FROM stdin;
dis-1a2ae0dbfbda7febdc05979/seller.far	seller.far	sol-1a2ae0dbfbda7febdc05979	dis-1a2ae0dbfbda7febdc05979	\N
dis-1a2ae0dbfbda7febdc05979/local.pool	local.pool	sol-1a2ae0dbfbda7febdc05979	dis-1a2ae0dbfbda7febdc05979	\N
hold-1a2ae0dc0aaddc42bb2471c	seller.far	sol-1a2ae0dbfbda7febdc05979	hold-1a2ae0dc0aaddc42bb2471c	2016-01-12 16:34:26.601427+00
\.
COPY public.candidates (id, peer, name, offer, updated_at, type, architecture, gpu_model, country, category, terms, latency, carbon, currency, whole_cost, least_cost, cpu_cost, memory_cost, pods_cost, storage_cost, gpu_cost, listed, grain_cpu, grain_memory, grain_pods, grain_storage, grain_gpu, grain_instances, step_cpu, step_memory, step_pods, step_storage, step_gpu, step_instances) FROM stdin;
seller.far	seller	far	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}	2016-01-12 16:34:24.024447+00	K8Slice	amd64	\N	\N	\N		\N	1e+200	USD	0.8821917808219178	0.008019925280199253	5.513698630136986e-05	2.5675160019365077e-11	0.008019925280199253	0.8821917808219178	0.8821917808219178	t	1	1	1	1	1	1	1	1	1	1	1	1
\.
COPY public.contracts (id, side, phase, owner, buyer, seller, candidate, flavor, offer, hold, transaction, seller_contract, resources, price, cost_per_hour, sealed_configuration, duration_seconds, expires_at, warn_at, due_at, handed_over, flag, end_reason, created_at, changed_at, ended_at) FROM stdin;
con-1a2ae0db71b631f6b793cfe	local	Active	ada	home	home	local.pool	pool	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110,"gpu":2},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{"zone":"a"},"forSale":true}	hold-1a2ae0db71b02677e6c39e7	hold-1a2ae0db71b02677e6c39e7	\N	[2000, 8589934592, 6, 0, 0, 0]	{"amount":"0.20","currency":"EUR","period":"hour"}	0.20	\N	0	\N	\N	\N	f	\N	\N	2016-01-12 16:34:24.154681+00	\N	\N
con-1a2ae0db74762da1548b2af	local	Ended	ada	home	home	local.pool	pool	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110,"gpu":2},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{"zone":"a"},"forSale":true}	hold-1a2ae0db7476a9d62e51216	hold-1a2ae0db7476a9d62e51216	\N	[1000, 4294967296, 3, 0, 0, 0]	{"amount":"0.10","currency":"EUR","period":"hour"}	0.10	\N	2592000	2016-02-11 16:34:24.199259+00	\N	\N	f	\N	released	2016-01-12 16:34:24.199259+00	2016-01-12 16:34:24.2405+00	2016-01-12 16:34:24.2405+00
con-1a2ae0dbc364e27259032ec	bought	Active	ada	home	seller	seller.far	far	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}	hold-1a2ae0dbc09edbbdbc3eb93	tx-10c7067304faff4ca832fde286ff5e92	con-1a2ae0dbc364e27259032ec	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	0.055137	\N	3600	2016-01-12 17:34:25.566583+00	2016-01-12 17:19:25.571527+00	\N	f	\N	\N	2016-01-12 16:34:25.586357+00	\N	\N
con-1a2ae0dbd0fd83fa20c40c0	local	Active	ada	home	home	local.shrunk	shrunk	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"4","memory":"32Gi","pods":110},"minimum":{},"step":{},"labels":{},"forSale":true}	hold-1a2ae0dbd0f8dfc33ab6272	hold-1a2ae0dbd0f8dfc33ab6272	\N	[4000, 34359738368, 110, 0, 0, 0]	\N	\N	\N	0	\N	\N	\N	f	\N	\N	2016-01-12 16:34:25.678789+00	\N	\N
con-1a2ae0dbd47c8ecae7ac85d	bought	Active	ada	home	seller	seller.far	far	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}	hold-1a2ae0dbd3bc33e45e82227	tx-fb4aa3811787e7c14c8e61b241901413	con-1a2ae0dbd47c8ecae7ac85d	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	0.055137	\N	0	\N	\N	\N	f	\N	\N	2016-01-12 16:34:25.800383+00	\N	\N
con-1a2ae0dbed32607f6a8571f	local	Active	ada	home	home	local.cache	cache	{"type":"Service","capacity":{"instances":3},"minimum":{},"step":{},"labels":{},"service":{"name":"cache","description":"","category":"","tags":[],"configurationSchema":{"type":"object","properties":{"password":{"type":"string"},"user":{"type":"string"}},"required":["password","user"],"additionalProperties":false}},"forSale":true}	hold-1a2ae0dbed24b0bd212d525	hold-1a2ae0dbed24b0bd212d525	\N	[0, 0, 0, 0, 0, 1]	\N	\N	gAAAAABrLpsSFk7Ulcxu87lnTuInycZ9zFKNDLVQm70vJoPRfuNFSy649hLjU7e5K35khK561sAK-Mp5SLnq7UdpaFJMQE-Dd5mh8BWLeg6Qqai5wfqq0-ko6-T0E0XCGT2gwIHfiZifLmtf7GUf0JL9EHS2WUYz4D9TpwmFh7d69ffkUOAU4HQ=	0	\N	\N	\N	t	\N	\N	2016-01-12 16:34:26.128401+00	\N	\N
con-1a2ae0dc0b42d7f4ab46236	bought	Active	ada	home	seller	seller.far	far	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}	hold-1a2ae0dc0aaddc42bb2471c	tx-b260cfe1c6828808f8ee87d6d4e78288	con-1a2ae0dc0b42d7f4ab46236	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	0.055137	\N	2592000	2016-02-11 16:34:26.65157+00	2016-02-11 15:34:26.65157+00	\N	f	\N	\N	2016-01-12 16:34:26.66529+00	\N	\N
con-1a2ae0dc261cc745e7029ac	sold	Active	peer:oslo	oslo	home	local.pool	pool	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110,"gpu":2},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{"zone":"a"},"forSale":true}	tx-11bf5e441477afd9256f24b7ad873597	tx-11bf5e441477afd9256f24b7ad873597	\N	[1000, 4294967296, 3, 0, 0, 0]	{"amount":"0.10","currency":"EUR","period":"hour"}	0.10	\N	31536000	2017-01-11 16:34:27.060027+00	2017-01-11 15:34:27.060027+00	2017-01-11 16:34:27.060027+00	f	\N	\N	2016-01-12 16:34:27.060027+00	\N	\N
\.
COPY public.discoveries (id, owner, origin, request, candidates, has_more, peers, misses, created_at, updated_at, due_at) FROM stdin;
dis-1a2ae0dbfbda7febdc05979	ada	\N	{"selector":{"type":"K8Slice","cpu":"1","sort":"cost"},"timeoutSeconds":5.0,"subscribe":false,"maxCandidates":20,"solverID":"sol-1a2ae0dbfbda7febdc05979"}	["seller.far","local.pool"]	f	[{"name":"seller","outcome":"ok","detail":"1 flavor"}]	[{"candidate":"local.shrunk","lacks":[{"constraint":"forSale","asked":"true","found":"false"}]}]	2016-01-12 16:34:26.412854+00	2016-01-12 16:34:26.574602+00	\N
dis-1a2ae0db6d666d10450402f	admin	\N	{"selector":{"type":"K8Slice","cpu":"1","sort":"cost"},"timeoutSeconds":5.0,"subscribe":true,"maxCandidates":100}	["seller.far","local.pool"]	f	[{"name":"seller","outcome":"ok","detail":"1 flavor"}]	[{"candidate":"local.shrunk","lacks":[{"constraint":"forSale","asked":"true","found":"false"}]}]	2016-01-12 16:34:24.081597+00	2016-01-12 16:34:27.074559+00	2016-01-12 16:34:27.274559+00
dis-1a2ae0dc15f08259beb0ae6	ada	\N	{"selector":{"type":"K8Slice","cpu":"1000","sort":"cost"},"timeoutSeconds":5.0,"subscribe":false,"maxCandidates":20,"solverID":"sol-1a2ae0dc15f08259beb0ae6"}	[]	f	[{"name":"seller","outcome":"ok","detail":"1 flavor"}]	[{"candidate":"local.pool","lacks":[{"constraint":"cpu","asked":"1000","free":"26500m"}]},{"candidate":"seller.far","lacks":[{"constraint":"cpu","asked":"1000","free":"11"}]},{"candidate":"local.shrunk","lacks":[{"constraint":"forSale","asked":"true","found":"false"}]}]	2016-01-12 16:34:26.842323+00	2016-01-12 16:34:27.201445+00	\N
\.
COPY public.events (id, at, actor, type, subject, detail, owner, candidate) FROM stdin;
52	2016-01-12 16:34:26.620049+00	system	reservation.pending	res-1a2ae0dbfbd2102b31f155d	Asking seller to purchase cpu 1, memory 2Gi, pods 6 of seller.far	ada	seller.far
62	2016-01-12 16:34:27.040515+00	peer:oslo	sale.held	tx-11bf5e441477afd9256f24b7ad873597	cpu 1, memory 4Gi, pods 3 of pool, held until 2026-12-25T16:39:27Z	peer:oslo	local.pool
53	2016-01-12 16:34:26.66529+00	system	contract.signed	con-1a2ae0dc0b42d7f4ab46236	cpu 1, memory 2Gi, pods 6 of seller.far at 43.75 USD per month, until 2027-01-24T16:34:26Z	ada	seller.far
54	2016-01-12 16:34:26.66529+00	system	reservation.purchased	res-1a2ae0dbfbd2102b31f155d	cpu 1, memory 2Gi, pods 6 of seller.far, as con-1a2ae0dc0b42d7f4ab46236	ada	seller.far
66	2016-01-12 16:34:27.201445+00	system	discovery.changed	dis-1a2ae0dc15f08259beb0ae6	No candidate matches. The nearest is local.pool (cpu: asked 1000, free 26500m).	ada	\N
55	2016-01-12 16:34:26.674854+00	system	solver.solved	sol-1a2ae0dbfbda7febdc05979	Bought cpu 1, memory 2Gi, pods 6 as con-1a2ae0dc0b42d7f4ab46236. Turn establishPeering on to have it handed over.	ada	\N
59	2016-01-12 16:34:26.983505+00	system	solver.waiting	sol-1a2ae0dc15f08259beb0ae6	No candidate matches. The nearest is local.pool (cpu: asked 1000, free 28500m).	ada	\N
67	2016-01-12 16:34:27.212669+00	system	solver.waiting	sol-1a2ae0dc15f08259beb0ae6	No candidate matches. The nearest is local.pool (cpu: asked 1000, free 26500m).	ada	\N
57	2016-01-12 16:34:26.842323+00	ada	discovery.created	dis-1a2ae0dc15f08259beb0ae6	No candidate matches. The nearest is local.pool (cpu: asked 1000, free 28500m).	ada	\N
64	2016-01-12 16:34:27.076116+00	ada	reservation.pending	res-1a2ae0dc2846dc97dd6dd7c	Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far	ada	seller.far
58	2016-01-12 16:34:26.856033+00	system	solver.reserving	sol-1a2ae0dc15f08259beb0ae6	No candidate matches. The nearest is local.pool (cpu: asked 1000, free 28500m). It has its place in the line.	ada	\N
60	2016-01-12 16:34:27.005947+00	admin	token.created	oslo	Created with the role peer	\N	\N
63	2016-01-12 16:34:27.060027+00	peer:oslo	contract.signed	con-1a2ae0dc261cc745e7029ac	cpu 1, memory 4Gi, pods 3 of local.pool at 0.10 EUR per hour, until 2027-12-25T16:34:27Z	peer:oslo	local.pool
65	2016-01-12 16:34:27.124607+00	system	reservation.unanswered	res-1a2ae0dc2846dc97dd6dd7c	The outcome of the reserve at seller is unknown: the connection was lost before the answer. It is asked again.	ada	seller.far
1	2016-01-12 16:34:23.668788+00	admin	peer.added	seller	Called at http://127.0.0.1:37093	\N	\N
2	2016-01-12 16:34:23.692328+00	admin	rate.changed	USD	1 USD is 0.92 EUR	\N	\N
3	2016-01-12 16:34:23.719755+00	admin	namespace.limited	team	Limits set to {'cpu': '32', 'gpu': 2}	namespace:team	\N
4	2016-01-12 16:34:23.77402+00	admin	flavor.created	pool	Offers cpu 32, memory 128Gi, pods 110, gpu 2	\N	local.pool
5	2016-01-12 16:34:23.823758+00	admin	flavor.created	shrunk	Offers cpu 4, memory 32Gi, pods 110	\N	local.shrunk
6	2016-01-12 16:34:23.838371+00	system	blueprint.created	cache	Deploys 4 objects	\N	\N
7	2016-01-12 16:34:23.883114+00	system	flavor.created	cache	Offers instances 3	\N	local.cache
8	2016-01-12 16:34:23.942388+00	admin	token.created	eye	Created with the role viewer	\N	\N
9	2016-01-12 16:34:23.951879+00	admin	session.opened	admin	Signed in to the console	admin	\N
10	2016-01-12 16:34:24.024447+00	system	peer.refreshed	seller	Its flavors: 1 new	\N	\N
11	2016-01-12 16:34:24.024447+00	system	peer.answered	seller	ok: 1 flavor	\N	\N
12	2016-01-12 16:34:24.081597+00	admin	discovery.created	dis-1a2ae0db6d666d10450402f	3 candidates match.	admin	\N
13	2016-01-12 16:34:24.12548+00	admin	token.created	ada	Created with the role user	\N	\N
14	2016-01-12 16:34:24.154681+00	ada	contract.signed	con-1a2ae0db71b631f6b793cfe	cpu 2, memory 8Gi, pods 6 of local.pool at 0.20 EUR per hour, with no end	ada	local.pool
15	2016-01-12 16:34:24.154681+00	ada	reservation.purchased	res-1a2ae0db71b0f542590ee85	cpu 2, memory 8Gi, pods 6 of local.pool, as con-1a2ae0db71b631f6b793cfe	ada	local.pool
16	2016-01-12 16:34:24.18242+00	ada	reservation.held	res-1a2ae0db73728d1648f9a1f	cpu 500m, memory 64Gi, pods 55, gpu 1 of local.pool, held until 2026-12-25T16:39:24Z	ada	local.pool
17	2016-01-12 16:34:24.199259+00	ada	contract.signed	con-1a2ae0db74762da1548b2af	cpu 1, memory 4Gi, pods 3 of local.pool at 0.10 EUR per hour, until 2027-01-24T16:34:24Z	ada	local.pool
18	2016-01-12 16:34:24.199259+00	ada	reservation.purchased	res-1a2ae0db74757edd0ed1378	cpu 1, memory 4Gi, pods 3 of local.pool, as con-1a2ae0db74762da1548b2af	ada	local.pool
19	2016-01-12 16:34:24.2405+00	ada	contract.ended	con-1a2ae0db74762da1548b2af	Released: cpu 1, memory 4Gi, pods 3 returned	ada	local.pool
20	2016-01-12 16:34:24.2405+00	ada	reservation.released	res-1a2ae0db74757edd0ed1378	Released by ada	ada	local.pool
21	2016-01-12 16:34:24.255832+00	ada	reservation.held	res-1a2ae0db78079a7deb98ffe	cpu 1, memory 4Gi, pods 3 of local.pool, held until 2026-12-25T16:34:25Z	ada	local.pool
22	2016-01-12 16:34:25.308763+00	system	hold.expired	hold-1a2ae0db7800e36a13fb03d	Not purchased in time: cpu 1, memory 4Gi, pods 3 returned	ada	local.pool
23	2016-01-12 16:34:25.308763+00	system	reservation.expired	res-1a2ae0db78079a7deb98ffe	The hold was not purchased in time	ada	local.pool
24	2016-01-12 16:34:25.415778+00	ada	reservation.pending	res-1a2ae0dbc083a4998cf56ba	Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far	ada	seller.far
25	2016-01-12 16:34:25.509442+00	system	reservation.pending	res-1a2ae0dbc083a4998cf56ba	Asking seller to purchase cpu 1, memory 2Gi, pods 6 of seller.far	ada	seller.far
26	2016-01-12 16:34:25.586357+00	system	contract.signed	con-1a2ae0dbc364e27259032ec	cpu 1, memory 2Gi, pods 6 of seller.far at 43.75 USD per month, until 2026-12-25T17:34:25Z	ada	seller.far
27	2016-01-12 16:34:25.586357+00	system	reservation.purchased	res-1a2ae0dbc083a4998cf56ba	cpu 1, memory 2Gi, pods 6 of seller.far, as con-1a2ae0dbc364e27259032ec	ada	seller.far
28	2016-01-12 16:34:25.600733+00	ada	reservation.held	res-1a2ae0dbcc26ccafff341bd	cpu 1, memory 4Gi, pods 3 of local.pool, held until 2026-12-25T16:39:25Z	ada	local.pool
29	2016-01-12 16:34:25.600733+00	ada	reservation.pending	res-1a2ae0dbcc3b45e2a774402	Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far	ada	seller.far
30	2016-01-12 16:34:25.600733+00	ada	reservation.pending	res-1a2ae0dbcc2053b8355ad64	Claiming local.pool, seller.far	ada	\N
31	2016-01-12 16:34:25.641669+00	system	reservation.held	res-1a2ae0dbcc3b45e2a774402	cpu 1, memory 2Gi, pods 6 of seller.far, held until 2026-12-25T16:39:25Z	ada	seller.far
32	2016-01-12 16:34:25.664467+00	system	reservation.held	res-1a2ae0dbcc2053b8355ad64	Its 2 items are Held	ada	\N
33	2016-01-12 16:34:25.678789+00	ada	contract.signed	con-1a2ae0dbd0fd83fa20c40c0	cpu 4, memory 32Gi, pods 110 of local.shrunk at an unknown price, with no end	ada	local.shrunk
34	2016-01-12 16:34:25.678789+00	ada	reservation.purchased	res-1a2ae0dbd0fd6f07bac4ab3	cpu 4, memory 32Gi, pods 110 of local.shrunk, as con-1a2ae0dbd0fd83fa20c40c0	ada	local.shrunk
35	2016-01-12 16:34:25.707054+00	admin	flavor.updated	shrunk	Offers cpu 2, memory 32Gi, pods 110. That is short of what is in use by cpu 2: selling stops and its contracts are flagged	\N	local.shrunk
36	2016-01-12 16:34:25.722533+00	ada	reservation.pending	res-1a2ae0dbd3b9e0a342547d6	Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far	ada	seller.far
37	2016-01-12 16:34:25.754185+00	system	reservation.pending	res-1a2ae0dbd3b9e0a342547d6	Asking seller to purchase cpu 1, memory 2Gi, pods 6 of seller.far	ada	seller.far
38	2016-01-12 16:34:25.800383+00	system	contract.signed	con-1a2ae0dbd47c8ecae7ac85d	cpu 1, memory 2Gi, pods 6 of seller.far at 43.75 USD per month, with no end	ada	seller.far
39	2016-01-12 16:34:25.800383+00	system	reservation.purchased	res-1a2ae0dbd3b9e0a342547d6	cpu 1, memory 2Gi, pods 6 of seller.far, as con-1a2ae0dbd47c8ecae7ac85d	ada	seller.far
40	2016-01-12 16:34:25.812788+00	ada	allocation.requested	alloc-18cb1a97d89c02effea1b07	cpu 1, memory 2Gi, pods 6 of con-1a2ae0dbd47c8ecae7ac85d	ada	\N
41	2016-01-12 16:34:26.084557+00	system	discovery.changed	dis-1a2ae0db6d666d10450402f	2 candidates match.	admin	\N
42	2016-01-12 16:34:26.093247+00	system	allocation.failed	alloc-18cb1a97d89c02effea1b07	The seller seller refused: seller has no cluster to hand over: its operator has never run. Retry once `broker operator` runs there.	ada	\N
43	2016-01-12 16:34:26.128401+00	ada	contract.signed	con-1a2ae0dbed32607f6a8571f	instances 1 of local.cache at an unknown price, with no end	ada	local.cache
44	2016-01-12 16:34:26.128401+00	ada	reservation.purchased	res-1a2ae0dbed0c3bf9974fc80	instances 1 of local.cache, as con-1a2ae0dbed32607f6a8571f	ada	local.cache
45	2016-01-12 16:34:26.140477+00	ada	allocation.requested	alloc-f1d109b10add6081448e208	instances 1 of con-1a2ae0dbed32607f6a8571f	ada	\N
46	2016-01-12 16:34:26.321985+00	ada	handover.requested	con-1a2ae0dbed32607f6a8571f	instances 1, as broker-con-1a2ae0dbed32607f6a8571f	ada	\N
47	2016-01-12 16:34:26.333087+00	system	allocation.provisioning	alloc-f1d109b10add6081448e208	Waiting for the seller's operator	ada	\N
48	2016-01-12 16:34:26.364603+00	ada	solver.discovering	sol-1a2ae0dbfbda7febdc05979	Waiting for the peers to say what they offer.	ada	\N
49	2016-01-12 16:34:26.412854+00	ada	discovery.created	dis-1a2ae0dbfbda7febdc05979	2 candidates match.	ada	\N
50	2016-01-12 16:34:26.428383+00	system	solver.reserving	sol-1a2ae0dbfbda7febdc05979	2 candidates match. It has its place in the line.	ada	\N
51	2016-01-12 16:34:26.601427+00	ada	reservation.pending	res-1a2ae0dbfbd2102b31f155d	Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far	ada	seller.far
56	2016-01-12 16:34:26.783433+00	ada	solver.discovering	sol-1a2ae0dc15f08259beb0ae6	Waiting for the peers to say what they offer.	ada	\N
61	2016-01-12 16:34:27.021702+00	peer:oslo	sale.held	tx-01c3ebf1a0a1203cbb02227634712b6a	cpu 1, memory 4Gi, pods 3 of pool, held until 2026-12-25T16:39:27Z	peer:oslo	local.pool
\.
COPY public.facts (id, value) FROM stdin;
node-id	home
key-check	bf6de9f0d98d7b8cfb4b162997fbc944
currency	EUR
rates	{"EUR": "1", "USD": "0.92"}
\.
COPY public.flavors (id, peer, name, offer, updated_at, type, architecture, gpu_model, country, category, terms, latency, carbon, currency, whole_cost, least_cost, cpu_cost, memory_cost, pods_cost, storage_cost, gpu_cost, source, grain_cpu, grain_memory, grain_pods, grain_storage, grain_gpu, grain_instances, step_cpu, step_memory, step_pods, step_storage, step_gpu, step_instances) FROM stdin;
local.pool	local	pool	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110,"gpu":2},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{"zone":"a"},"forSale":true}	2016-01-12 16:34:23.77402+00	K8Slice	amd64	\N	\N	\N	\n["zone", "a"]\n	\N	1e+200	EUR	3.2	0.02909090909090909	0.0001	2.3283064365386964e-11	0.02909090909090909	3.2	1.6	declared	1	1	1	1	1	1	1	1	1	1	1	1
local.cache	local	cache	{"type":"Service","capacity":{"instances":3},"minimum":{},"step":{},"labels":{},"service":{"name":"cache","description":"","category":"","tags":[],"configurationSchema":{"type":"object","properties":{"password":{"type":"string"},"user":{"type":"string"}},"required":["password","user"],"additionalProperties":false}},"forSale":true}	2016-01-12 16:34:23.883114+00	Service	\N	\N	\N	\N		\N	1e+200	\N	1e+200	1e+200	1e+100	1e+100	1e+100	1e+100	1e+100	test	1	1	1	1	1	1	1	1	1	1	1	1
local.shrunk	local	shrunk	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"2","memory":"32Gi","pods":110},"minimum":{},"step":{},"labels":{},"forSale":true}	2016-01-12 16:34:25.707054+00	K8Slice	amd64	\N	\N	\N		\N	1e+200	\N	1e+200	1e+200	1e+100	1e+100	1e+100	1e+100	1e+100	declared	1	1	1	1	1	1	1	1	1	1	1	1
\.
COPY public.handovers (id, owner, message, workload, endpoints, sealed_credentials, sealed_kubeconfig, token_expires_at, ends_at, due_at, busy_until, created_at, updated_at, ended_at, phase, cause, applied, token_for, refresh_at) FROM stdin;
con-1a2ae0dbed32607f6a8571f	ada	Waiting for the seller's operator	\N	[]	\N	\N	\N	\N	2016-01-12 16:34:26.321985+00	\N	2016-01-12 16:34:26.321985+00	2016-01-12 16:34:26.321985+00	\N	Provisioning	\N	{}	\N	\N
\.
COPY public.heartbeats (id, at) FROM stdin;
operator	2016-01-12 16:34:26.118106+00
\.
COPY public.holds (id, pool, owner, state, expires_at, ended_at, amounts_cpu, amounts_memory, amounts_pods, amounts_storage, amounts_gpu, amounts_instances) FROM stdin;
hold-1a2ae0db71b02677e6c39e7	local.pool	ada	sold	\N	\N	2000	8589934592	6	0	0	0
hold-1a2ae0db7375daa2021bc8a	local.pool	ada	held	2016-01-12 16:39:24.18242+00	\N	500	68719476736	55	0	1	0
hold-1a2ae0db7476a9d62e51216	local.pool	ada	returned	\N	2016-01-12 16:34:24.2405+00	1000	4294967296	3	0	0	0
hold-1a2ae0db7800e36a13fb03d	local.pool	ada	expired	\N	2016-01-12 16:34:25.308763+00	1000	4294967296	3	0	0	0
hold-1a2ae0dbc09edbbdbc3eb93	seller.far	ada	sold	\N	\N	1000	2147483648	6	0	0	0
hold-1a2ae0dbcc2e90ae21de41b	local.pool	ada	held	2016-01-12 16:39:25.600733+00	\N	1000	4294967296	3	0	0	0
hold-1a2ae0dbcc3c59cc3d72da7	seller.far	ada	held	2016-01-12 16:39:25.641669+00	\N	1000	2147483648	6	0	0	0
hold-1a2ae0dbd0f8dfc33ab6272	local.shrunk	ada	sold	\N	\N	4000	34359738368	110	0	0	0
hold-1a2ae0dbd3bc33e45e82227	seller.far	ada	sold	\N	\N	1000	2147483648	6	0	0	0
hold-1a2ae0dbed24b0bd212d525	local.cache	ada	sold	\N	\N	0	0	0	0	0	1
hold-1a2ae0dc0aaddc42bb2471c	seller.far	ada	sold	\N	\N	1000	2147483648	6	0	0	0
tx-01c3ebf1a0a1203cbb02227634712b6a	local.pool	peer:oslo	held	2016-01-12 16:39:27.021702+00	\N	1000	4294967296	3	0	0	0
tx-11bf5e441477afd9256f24b7ad873597	local.pool	peer:oslo	sold	\N	\N	1000	4294967296	3	0	0	0
hold-1a2ae0dc28442c2acd49479	seller.far	ada	held	\N	\N	1000	2147483648	6	0	0	0
\.
COPY public.namespace_limits (id, limits) FROM stdin;
team	{"cpu":"32","gpu":2}
\.
COPY public.peers (id, url, sealed_token, ca_cert, allow_http, source, created_at, node_id, extended, outcome, detail, latency_ms, checked_at, seen_at, etag, revision, contracts_mark) FROM stdin;
seller	http://127.0.0.1:37093	gAAAAABrLpsP8rVT2cweqWZR3oV2NFpJHcinDKYM9qMEOA4_OwZOhNCUc0q4XghBQHR53oW-FHUPRCBy_sBb22I1HMu5HzvolfjryhVS3gz2d4wUhcPEKzbI0z6qEPvN4oLOv_hi2vdR	\N	f	declared	2016-01-12 16:34:23.668788+00	seller	t	ok	1 flavor	14.7	2016-01-12 16:34:27.186795+00	2016-01-12 16:34:27.186795+00	"7f3bbc8744db87e0894010fdc8f726c4"	1	2026-12-25T16:33:52.179593+00:00
\.
COPY public.pools (id, sold, open_holds, selling, version, restocked_at, capacity_cpu, capacity_memory, capacity_pods, capacity_storage, capacity_gpu, capacity_instances, used_cpu, used_memory, used_pods, used_storage, used_gpu, used_instances, overhang_cpu, overhang_memory, overhang_pods, overhang_storage, overhang_gpu, overhang_instances, elsewhere_cpu, elsewhere_memory, elsewhere_pods, elsewhere_storage, elsewhere_gpu, elsewhere_instances) FROM stdin;
local.shrunk	[4000, 34359738368, 110, 0, 0, 0]	0	t	3	2016-01-12 16:34:25.707054+00	2000	34359738368	110	0	0	0	4000	34359738368	110	0	0	0	2000	0	0	0	0	0	0	0	0	0	0	0
local.cache	[0, 0, 0, 0, 0, 1]	0	t	2	2016-01-12 16:34:23.883114+00	0	0	0	0	0	3	0	0	0	0	0	1	0	0	0	0	0	0	0	0	0	0	0	0
local.pool	[3000, 12884901888, 9, 0, 0, 0]	3	t	10	2016-01-12 16:34:23.77402+00	32000	137438953472	110	0	2	0	5500	90194313216	70	0	1	0	0	0	0	0	0	0	0	0	0	0	0	0
seller.far	[3000, 6442450944, 18, 0, 0, 0]	2	t	6	2016-01-12 16:34:24.024447+00	16000	34359738368	110	0	0	0	5000	10737418240	30	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0
\.
COPY public.receipts (id, fingerprint, result, refusal, created_at) FROM stdin;
1f2559df1c71c8b16b0c2fd05f9c9dcf	672cdde22387db05dc155a5950e9bdbe	gAAAAABrLpsQiKmKStM9IUO5tKP5V6A-zIRbVMdxC3yimQRxshgzps8DX6H2zO1e-6mVp-5BMOm6pi7l59vF-0LuPOeOCjh3uBWWReCgheLBwNXVWzKL42W02EKW5mXdqZJdzseDU8MU	\N	2016-01-12 16:34:24.12548+00
5bb61de521d445418cee2cebf2e495f9	dfb99d2ecb67524417a40068d61742db	res-1a2ae0db71b0f542590ee85	\N	2016-01-12 16:34:24.154681+00
cb969e66edb045055c35c43dce52e888	071a75c77d80969c7d1aa863b2dee369	\N	{"code":"candidate-unavailable","detail":"local.shrunk cannot give this (cpu: asked 4, free 0; memory: asked 32Gi, free 0; pods: asked 110, free 0). Ask for less, or choose another.","candidate":"local.shrunk","shortfall":[{"constraint":"cpu","asked":"4","free":"0"},{"constraint":"memory","asked":"32Gi","free":"0"},{"constraint":"pods","asked":110,"free":0}]}	2016-01-12 16:34:25.695199+00
\.
COPY public.reservations (id, owner, phase, origin, items, bundle, discovery, asked, hold_seconds, buy, duration_seconds, auto_renew, max_cost_per_hour, sealed_configuration, solver_id, candidate, flavor, hold, resources, price, cost_per_hour, expires_at, contract, transaction, intent, attempts, request_id, renewal, tried, limits, problem, due_at, created_at, updated_at, ended_at) FROM stdin;
res-1a2ae0db71b0f542590ee85	ada	Purchased	\N	\N	\N	\N	[2000, 0, 0, 0, 0, 0]	300	t	0	f	\N	\N	\N	local.pool	pool	hold-1a2ae0db71b02677e6c39e7	[2000, 8589934592, 6, 0, 0, 0]	{"amount":"0.20","currency":"EUR","period":"hour"}	0.20	\N	con-1a2ae0db71b631f6b793cfe	\N	\N	0	\N	\N	\N	\N	\N	\N	2016-01-12 16:34:24.154681+00	2016-01-12 16:34:24.154681+00	\N
res-1a2ae0db73728d1648f9a1f	ada	Held	\N	\N	\N	\N	[500, 0, 0, 0, 1, 0]	300	f	2592000	t	\N	\N	\N	local.pool	pool	hold-1a2ae0db7375daa2021bc8a	[500, 68719476736, 55, 0, 1, 0]	{"amount":"1.60","currency":"EUR","period":"hour"}	1.60	2016-01-12 16:39:24.18242+00	\N	\N	\N	0	\N	\N	\N	\N	\N	2016-01-12 16:39:24.18242+00	2016-01-12 16:34:24.18242+00	2016-01-12 16:34:24.18242+00	\N
res-1a2ae0db74757edd0ed1378	ada	Released	\N	\N	\N	\N	[1000, 0, 0, 0, 0, 0]	300	t	2592000	t	\N	\N	\N	local.pool	pool	hold-1a2ae0db7476a9d62e51216	[1000, 4294967296, 3, 0, 0, 0]	{"amount":"0.10","currency":"EUR","period":"hour"}	0.10	2016-02-11 16:34:24.199259+00	con-1a2ae0db74762da1548b2af	\N	\N	0	\N	\N	\N	\N	\N	\N	2016-01-12 16:34:24.199259+00	2016-01-12 16:34:24.2405+00	2016-01-12 16:34:24.2405+00
res-1a2ae0db78079a7deb98ffe	ada	Expired	\N	\N	\N	\N	[1000, 0, 0, 0, 0, 0]	1	f	2592000	t	\N	\N	\N	local.pool	pool	hold-1a2ae0db7800e36a13fb03d	[1000, 4294967296, 3, 0, 0, 0]	{"amount":"0.10","currency":"EUR","period":"hour"}	0.10	2016-01-12 16:34:25.255832+00	\N	\N	\N	0	\N	\N	\N	\N	\N	\N	2016-01-12 16:34:24.255832+00	2016-01-12 16:34:25.308763+00	2016-01-12 16:34:25.308763+00
res-1a2ae0dbc083a4998cf56ba	ada	Purchased	\N	\N	\N	\N	[1000, 0, 0, 0, 0, 0]	300	t	3600	f	\N	\N	\N	seller.far	far	hold-1a2ae0dbc09edbbdbc3eb93	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	0.055137	2016-01-12 17:34:25.566583+00	con-1a2ae0dbc364e27259032ec	tx-10c7067304faff4ca832fde286ff5e92	\N	0	97957a98cbf99bb3	\N	\N	{"cpu":"64","holds":20}	\N	2016-01-12 17:34:25.566583+00	2016-01-12 16:34:25.415778+00	2016-01-12 16:34:25.586357+00	\N
res-1a2ae0dbcc26ccafff341bd	ada	Held	\N	\N	res-1a2ae0dbcc2053b8355ad64	\N	[1000, 0, 0, 0, 0, 0]	300	f	2592000	t	\N	\N	\N	local.pool	pool	hold-1a2ae0dbcc2e90ae21de41b	[1000, 4294967296, 3, 0, 0, 0]	{"amount":"0.10","currency":"EUR","period":"hour"}	0.10	2016-01-12 16:39:25.600733+00	\N	\N	\N	0	\N	\N	\N	\N	\N	2016-01-12 16:39:25.600733+00	2016-01-12 16:34:25.600733+00	2016-01-12 16:34:25.600733+00	\N
res-1a2ae0dbcc3b45e2a774402	ada	Held	\N	\N	res-1a2ae0dbcc2053b8355ad64	\N	[1000, 0, 0, 0, 0, 0]	300	f	2592000	t	\N	\N	\N	seller.far	far	hold-1a2ae0dbcc3c59cc3d72da7	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	0.055137	2016-01-12 16:39:25.641669+00	\N	tx-2c55673837ba6c64551f18cc598d6754	\N	0	d70baa7711605f3f	\N	\N	{"cpu":"64","holds":20}	\N	2016-01-12 16:39:25.641669+00	2016-01-12 16:34:25.600733+00	2016-01-12 16:34:25.641669+00	\N
res-1a2ae0dbcc2053b8355ad64	ada	Held	\N	["res-1a2ae0dbcc26ccafff341bd","res-1a2ae0dbcc3b45e2a774402"]	\N	\N	[0, 0, 0, 0, 0, 0]	300	f	2592000	t	\N	\N	\N				[2000, 6442450944, 9, 0, 0, 0]	\N	0.155137	2016-01-12 16:39:25.600733+00	\N	\N	\N	0	\N	\N	\N	\N	\N	\N	2016-01-12 16:34:25.600733+00	2016-01-12 16:34:25.664467+00	\N
res-1a2ae0dbd0fd6f07bac4ab3	ada	Purchased	\N	\N	\N	\N	[0, 0, 0, 0, 0, 0]	300	t	0	f	\N	\N	\N	local.shrunk	shrunk	hold-1a2ae0dbd0f8dfc33ab6272	[4000, 34359738368, 110, 0, 0, 0]	\N	\N	\N	con-1a2ae0dbd0fd83fa20c40c0	\N	\N	0	\N	\N	\N	\N	\N	\N	2016-01-12 16:34:25.678789+00	2016-01-12 16:34:25.678789+00	\N
res-1a2ae0dbd3b9e0a342547d6	ada	Purchased	\N	\N	\N	\N	[1000, 0, 0, 0, 0, 0]	300	t	0	f	\N	\N	\N	seller.far	far	hold-1a2ae0dbd3bc33e45e82227	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	0.055137	\N	con-1a2ae0dbd47c8ecae7ac85d	tx-fb4aa3811787e7c14c8e61b241901413	\N	0	faa63036c1b1b1ea	\N	\N	{"cpu":"64","holds":20}	\N	\N	2016-01-12 16:34:25.722533+00	2016-01-12 16:34:25.800383+00	\N
res-1a2ae0dbed0c3bf9974fc80	ada	Purchased	\N	\N	\N	\N	[0, 0, 0, 0, 0, 0]	300	t	0	f	\N	gAAAAABrLpsSFk7Ulcxu87lnTuInycZ9zFKNDLVQm70vJoPRfuNFSy649hLjU7e5K35khK561sAK-Mp5SLnq7UdpaFJMQE-Dd5mh8BWLeg6Qqai5wfqq0-ko6-T0E0XCGT2gwIHfiZifLmtf7GUf0JL9EHS2WUYz4D9TpwmFh7d69ffkUOAU4HQ=	\N	local.cache	cache	hold-1a2ae0dbed24b0bd212d525	[0, 0, 0, 0, 0, 1]	\N	\N	\N	con-1a2ae0dbed32607f6a8571f	\N	\N	0	\N	\N	\N	\N	\N	\N	2016-01-12 16:34:26.128401+00	2016-01-12 16:34:26.128401+00	\N
res-1a2ae0dbfbd2102b31f155d	ada	Purchased	\N	\N	\N	dis-1a2ae0dbfbda7febdc05979	[1000, 0, 0, 0, 0, 0]	300	t	2592000	t	\N	\N	sol-1a2ae0dbfbda7febdc05979	seller.far	far	hold-1a2ae0dc0aaddc42bb2471c	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	0.055137	2016-02-11 16:34:26.65157+00	con-1a2ae0dc0b42d7f4ab46236	tx-b260cfe1c6828808f8ee87d6d4e78288	\N	0	66f9617a919031e8	\N	\N	{"cpu":"64","holds":20}	\N	2016-02-11 14:34:26.65157+00	2016-01-12 16:34:26.601427+00	2016-01-12 16:34:26.66529+00	\N
res-1a2ae0dc2846dc97dd6dd7c	ada	Pending	\N	\N	\N	\N	[1000, 0, 0, 0, 0, 0]	300	f	2592000	t	\N	\N	\N	seller.far	far	hold-1a2ae0dc28442c2acd49479	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	0.055137	\N	\N	\N	reserve	1	bf7ecaa42e169872	\N	\N	{"cpu":"64","holds":20}	{"code":"peer-unreachable","detail":"The outcome of the reserve at seller is unknown: the connection was lost before the answer. It is asked again.","peer":"seller"}	2016-01-12 16:34:27.374607+00	2016-01-12 16:34:27.076116+00	2016-01-12 16:34:27.076116+00	\N
\.
COPY public.sales (id, owner, buyer, candidate, flavor, price, duration_seconds, sealed_configuration, contract, created_at) FROM stdin;
tx-01c3ebf1a0a1203cbb02227634712b6a	peer:oslo	{"ID":"oslo","IP":"","domain":""}	local.pool	pool	{"amount":"0.10","currency":"EUR","period":"hour"}	31536000	\N	con-1a2ae0dc24e0202fc025934	2016-01-12 16:34:27.021702+00
tx-11bf5e441477afd9256f24b7ad873597	peer:oslo	{"ID":"oslo","IP":"","domain":""}	local.pool	pool	{"amount":"0.10","currency":"EUR","period":"hour"}	31536000	\N	con-1a2ae0dc261cc745e7029ac	2016-01-12 16:34:27.040515+00
\.
COPY public.sessions (id, token_hash, is_link, expires_at) FROM stdin;
ae9511e7cf66b70eb18d8feaecde837514fce10b9daf9042877bc905936b6d1b	da3b8a962c4e65b2001a15ed48c159b4d9e00360e78fe974a6e89a4583bb53a4	f	2016-01-13 04:34:23.951879+00
\.
COPY public.solvers (id, owner, origin, terms, sealed_configuration, phase, reason, message, discovery, claim, reservation, reservation_phase, contract, allocation, allocation_phase, queued_at, wait_until, refusals, retry_at, created_at, updated_at, ended_at) FROM stdin;
sol-1a2ae0dbfbda7febdc05979	ada	\N	{"selector":{"type":"K8Slice","cpu":"1","sort":"cost"},"findCandidate":true,"reserveAndBuy":true,"establishPeering":false}	\N	Solved	Purchased	Bought cpu 1, memory 2Gi, pods 6 as con-1a2ae0dc0b42d7f4ab46236. Turn establishPeering on to have it handed over.	dis-1a2ae0dbfbda7febdc05979	res-1a2ae0dbfbd2102b31f155d	res-1a2ae0dbfbd2102b31f155d	Purchased	con-1a2ae0dc0b42d7f4ab46236	\N	\N	2016-01-12 16:34:26.364603+00	2016-01-12 16:39:26.364603+00	0	\N	2016-01-12 16:34:26.364603+00	2016-01-12 16:34:26.674854+00	\N
sol-1a2ae0dc15f08259beb0ae6	ada	\N	{"selector":{"type":"K8Slice","cpu":"1000","sort":"cost"},"findCandidate":true,"reserveAndBuy":true,"establishPeering":false}	\N	Waiting	WaitingForCapacity	No candidate matches. The nearest is local.pool (cpu: asked 1000, free 26500m).	dis-1a2ae0dc15f08259beb0ae6	res-1a2ae0dc15fedf50203ee4f	\N	\N	\N	\N	\N	2016-01-12 16:34:26.783433+00	2016-01-12 16:39:26.783433+00	0	\N	2016-01-12 16:34:26.783433+00	2016-01-12 16:34:27.212669+00	\N
\.
COPY public.tokens (id, hash, role, node_id, limits, created_at) FROM stdin;
eye	41e8ab336d4c92d79de0e3cf175ec81a3f497b6ffb75eee4e57c384455e28cb0	viewer	\N	\N	2016-01-12 16:34:23.942388+00
ada	6491da4edc364a4523823ca52a6b071b414651eb1e5e481eab1246d961d7aee2	user	\N	{"cpu":"64","holds":20}	2016-01-12 16:34:24.12548+00
oslo	2eb784d871cf49da728df91329df77e4e0ab1360a6b896c053e757244d8528aa	peer	oslo	\N	2016-01-12 16:34:27.005947+00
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
