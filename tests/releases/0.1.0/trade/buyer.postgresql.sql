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
bob	[1000, 2147483648, 6, 0, 0, 0]	0
ada	[31000, 169651208192, 471, 0, 0, 0]	6
\.
COPY public.alembic_version (version_num) FROM stdin;
0001
\.
COPY public.allocations (id, owner, message, workload, endpoints, sealed_credentials, sealed_kubeconfig, token_expires_at, ends_at, due_at, busy_until, created_at, updated_at, ended_at, contract, phase, reason, server, namespace, accepted, trying_since) FROM stdin;
alloc-f921d1b0f5f8f1e6d0dfd89	ada	The namespace broker-con-1a2c197b699097c340da9fa at https://127.0.0.1:24534 is yours to use	\N	[]	gAAAAABrM5uUq6PsrU-6_18doTHppVTvsmaWTXYa3E7wgR5D3pqmyY11Ikj7aLFHLmW53dA3IknjyYhZ4jQtCYwwezQrnRvWoA==	gAAAAABrM5uUOrcdRfS7v273s4SlFLpuBSobR3r_4GOKIedegx1LyctVNX02ikHwJBItC-rWLWs2b5Qkx2k3yL2ot_PXuYZEmMrMHMYCIuPOX4u22Oo6hII1EaoAIIG3zHk7VnCAb-7ytIMQm_wEt6sCHYwFoyqmsGwURSFYjMUwuuS86VoRVySUtnPw8ndAP64f7LOr08p2GY-9kmUobBZCkbxovYY6mR-1-CLBzBGM-JPD9L2gaW9SJTVLFZS_5TnCXN7ABcOWmdxLFDtkDqPuaSaUZLG_dRYrSiLQxm2zr2O6v3Iv_7YrfeVwMkdJKBYktGBtgN3N5tahQ3tlYq9qMy-tmkdNTW28KXi2vAgyfl3NAUkxJStG38YB1lNorMY1gLJS6YvhvmLQ5qczUrBt7KCH6XqNi4pMWeePnoDEX7Ma4Xwir3P5y-UUrE1DibwV4kFZKPbkvV8tSNKutmQTs-lOxibhSZE4IDAlVGroHvbhYvLDtabvwf6U2MnffRjnEFRBpUv61KbBYK6X17zZkG2Oh6KqZpRqjFyFA_yoo_UJ8rcjGcStvSZXK9dktQjTRwjYT9hWRCyJ71orE72tzBYfVppNTkiUOR-4rJXIPwM8Ay686f6Vj77ITy3fnFbXDqWbsyy1MaAtp1xJvQ6oSJ3unDCkgRCavvjwhItD5ww6DJGG5a3GBpLMCvMGk6OVEhQfGBb-s-qbV3ARFwBzWM3fAyLUsrcCuun4CFRFyJ-KcNjExtL0UiS1_xrSzTDBMLl4pPnA_mBSGX-3sz39pH75QaqnEfYybqwWCST7kUm1YrMWOBcy3u7JvZOsDSpcYZm1wxQ7nn6I1MDtfLwg4VT0tWFH-AbZLBdAG6ZKFMRPJDWTddqj63dtyvBQwzQlVj5HqzSfU5V14Bon1xRPdhK9QnnQ5L8Zq_-9PA-d9HfYI0p0IeFFbdojuz0AgG1k3KZp3o6N0rBajJ3JXudOu_3OMyc74KJK4MpHD10aBs0DZgykYv3eVunRcz9G3JvqF93QLr-Uaw-MJW9gNmRLdVaFxVVDKulhd_o5TxcYb7TE3s6aNeHvAeqmsmLMgbxDuvAzvuVG0Svn2cTaIwsVtmSsfdWVlu_sX2KjgMFP1-6PWTdXvQl8KdLvp9pdeVVb7abeR7dqxxrFzE_gTDd6c6r6JB46WTz2QKslth-_oq3VFBC6Ra0YDlrF0PTYIT4zlLaj7WpJQug-AVUY_aL5cjwcsoY4jsXKkFcKCGr1qGcwekYeBCtir0Pc31HVJFb59BUc1dEc3F6VEaukCflvT1wbjh3bxHm5tdIUKNEgKDQWmQLo6V5X-7V17Vs3e1JSsWB0LAnVg461ciuc4Jcoj05jzWVnxSdLpeVzUmDnNwdpT-IQdknoOECpZHhgljXPgYb4VsYd8USz0gsnoALREOYP1OlW6rTmNw8ijEPVP4B5PjxChzKblTVlbQeDkLneTZ5Dbp9ARcbLeenM5yAHoLIC6YBgl5S98brrhqqib9Hh4civoq9FXqGk55JplM92__01HIElSDSCKqyiu8huW39SJhrVg8cRAj6YpvH9aJl605UJGzyg8zsO9Jg36lumm7rigZhIDXDnven7N1AzabFSYYJOLHGAowXPjJs-wdC-Dw6Vyc6crKREOKSKjoMDCyvARp70_dsUrvqEvoFS7-7nOzNeYkNaTwhgkkHu4pX_RTV4xdevMLt54wK39VrNp3hp3boZq79tW_B9g15haam8hYxbUsqmICq6JGhHgdJ4U4vgBDT_TQk8uACf7Bo7PIN4oLvnyqAImLiGq0fHRdKWl0jOR8iwNzOOJgv4gSSD8cJWjJkfG8qTa-Bj824gEqsmWiypORaQuyMPp8X9Y83CBdkQpcLDBQQ5z-pnAHcUzyVoR9-pvL_g-3tRadaz2vK9zJ5i3DzXVkW6QJV-zvTa6nzt6MfvRRhhcBKNkULSdxoEkXpRZULAkJHabWKrRvqNwpDNVgIZgHeysA59j6luaVMH0f1F8UNYlK7-NsQTMDHkF0oKSqNw0OJBVk4Gg6f3z6Hielpxblm_68HSoxzquHPKMKMIAgYUn3o3U5ZjR4pnysLsiuPcnZRsaYZn7M224PEA5LpEoPyH_R_XGSJw7Rh-id0RsKi5sGNp5KMgQ9u0FrHaINhoOf06Ofk5jSK3F-gwgarax2dyzxTJ-Tidk5GHbWX68Iudzoo15HEhcLTLqMG0Ika-KRT4pphMz6P9X225KR4qSVt2ZTupWCxbUpazE19veS5zwR4rfas7ziUf02OyIG6Cs_4dAtTp3PKR_nohO2lYzcCL9IFX016qVs_l__Z_cxMSzxE915AfJ-LINrH_lnOA6JjYHyhKWXrvgDUMBFOW6QMS5Z_3gRjokftCz6i17NKbjHzlPEbH9zYJR1pk8q2Y_ac4zHhkZIB0KzlY2xEYJaFwC6SS0BFhQZZNsUCmGs4690cxSNuLPlWOMi5t3909zpbHfSg-8g1YweaJ7lJT50NK-oR6ms0zv9Z3Y5h-Ln0l7v4wkOd8cleqa1lpciqG_Lrj1tWpov94vNxTbAbUmmRjzPMISXlDizsGKuK8htBPdMJi8OeAM8j5N-a0bQVYF80ZIfTpWMUR6V-BNmgvkChbMwQElTuLWu9-TXtMLosn6DZR0Q-8P2bYMeB-8ngeaj2rQwflloR9P6tE2bZlvlckYNzTOTSMpCeH_dl2nOv3ZWvT_aqi85mKAAR01ONYnHwseKrV8lPbfiX8tfsoq90z1NVfMk0Z_uEE8youG2n8yxzM8fEp3GbASOzxQKGj9hlOUOl3btCLCUaZRdosyQ2nWWhDC88e7GkiVQrIQWRv9AmKjFmvhSMrD1_CaKu5sz6YKnR0jLTvEbqPWUSfDNfEgfxjGBzJqCkxI8GM7lqsPc5kvSB9h0zYoye82YLfeCKnpEzOyODUcxe0779nqMfr-jsFtsxPdj47wx7y6DjYqkVXqJwpT5r2cRTPElF6Jclqr_XPM2qCHhghgsTMzd3ehY_5lDDXotYdQm3AfuV0MvNXdB7txtD5gpirV0cB5Jx2kCija3Cq_H3Pgi25sY-i_5jnh1-hOtnhHVAAEI4pkUv4ZeHAQm3KZDl3Ms8tK3qEduz_caWrz-k8c5k1eWtnV-QEx-2t-tTEye-4g-m7gek3rOjpj8NWljRYtnGr3xqPIve5MWISAmjEoub4wkSNdzGbPittmiQTCBiEx43fFnncFEAqVgvWg2inqERxyGHSBHOrWMyMtiDWOOqUo596XfbQOhodOdjVge6rDjyM3tEKVSVUpn2tj06OwUtQNZgJ2Wwnsw0G4aG8WiijfQh5UGzRXJTkzOUvzMBfu1usyPNb7hlqtnP2oBy8xFC-bU2qmDsxl4jYq15ezmSFgLEL_cgDMa6zSUbtkzWnOBk0udIESauTo-R6KNi8gbU8o2FOrFomihmTUAHoSi0MuxevU2bFG3ExWxfb651vPSf3MBs9XIDe1hVk9nr5hH-Qe5QCT53OM13hkf_b3MryZGbpX8FCP1kiPqzIZVHtafx28rE4ITJfvlrcrxEUmXfn-qiSx41o6_cLbwYD0diPePIQ21t95hZSfGj-vHDgw-v-e2N0IqaWsFSW7XIPs1xDkoraj8Bo7U0gTpiHu3eOyCegjpMkrwnqbQMH78sXnYtukczNirELt_2GOQwuolMsRzVbetgSQnscibqf2pzEOkJ1EzF7Gfu10XvnBPdisTqshkKtPf_boriz9nFKkH4I334HtxPK8UG1nhzRtxObguTyaqiCa8nboyXRi798AF9XyaDj92pOkb6ohw1zbAthjTthEKsbQEK_ZVJ9XvucpvLzQ8s9d7SQz6L2hlygX7E2MiPFefh7FCVYZ5S6lIhA0MZUiok44czPZRHiJ3-F-QZShmmVQbmF9GwZabEXw4cQo3XsBpTd2uDG1qtSdXBzkIw2matwFgWyRmZkokpvsG1jgKZEUMwF3_6IMPbanANBDm6xbXQ64Hrwwn54sGbgL0VSLSJQNuc3oCd8UyfF0BgnUFJuY91andwI7LydumY9tQYMib-H7d4mdwAyAnONH1Y1A1bjs1kdkm5q85cM1hITvb3zc8ZZlPAudp_4eYUp4vRj2NQDWLcRrVag0jvvxPUsgBBBHeZA8Pl51OJ10mrBCSGTAVpm55tSV0duRWtfitKmODtmoj-JRi4B8NbIT4hv9jPWdxbYeSSeXAD7N-9UkDQT5nXQCwk6EaGRq4gxWDktmYtjc7MR6GucdjQdxlfHyihubPzJdhYRW0mVYv8gPRrNfH-FqTRRbljYrGrE7x2S_qL7euJDO5pkIgYFzWuLuQFBoEtj90zR3G6YaQho21_ZR56nWy2nAZ_2BDyy9n49mHZSK6HJSurR7GpX_JKW3J56NT8h9GdxdtlMh_Ye-0VJkQm_f1nwsOp7YYCoU3z4KTT0TKfUJQ9qsgGHDtcGI5J-u5-goQ-Hj9Q1sjDt8nSrni9bGhObenLaZzCDULJ9O6hb9Yiw_GM7jPfStB7-3J0CXLiLF8ucjXByjmRKPsuPWpy6BhPLsFyVomHE-DOP-jQhu9o6OrPKLVUuM0Xhbfa_estnl8i_Qq08TksscdF_kPX4AD9s4-nmx1Qe4pRYtVOirNF1mkEjkcq0oZ6wEyohka4MTld_rBfYdUeFTzqZTyPi5ozuzD5VoflPuzmBpidMuNLhh3_y31W_j9hVVFX2Do1nE5ngDhiMdaz2Wtzr5bFaMRTxR5NKONyAi0mOREXHlE77lN2rxEFHoGX_GpGCCIFNAzySSw5HJYDKzU87JiVOR0QsAWTo835mI3UpD5Oa0ANzLRt-ZVCgvBWhhDYt6ixxCQ1AgoqgU7sbmHQ0GJOo3p7f5nlwYjwFN1f_deRRrLAvVseu_e4kNXvNoCOYZLK4ACQRX_EX_htEuEkWxPn6_1NVd59QvEDEzfnEs1-E-LSU9MWVqKtSaRL9aNysIOhLOJTT1eT6pKpArWa6qg-O0foif-qnlbIQ0Uhje3CX67_kaH_fFxl_9-cif-9kqsBDdrG627AEJfYjCvy9lAWNedwuBj4k93xiQwZLgCUrTMc8AHnmn2DSPL7JBZg9hzgeAMaVcA-76lDByYnfgh3s0UMhHIZ7bPGLTtQvs_bBGeVzKAuUQVLao7CqfB8Bg-eLfItIijJXDUFfacEqem0EYX_Mp2cyd7vsUo9vD4hpy7-iIqcrFtnYwvYIA3x2HRRALi3yFcRjzmFtSN1mLAa3s9z_5cMeFcZ2nJrY6LivBwmVvmKsV-L7AMwu6j2-tz8G4NKz5KVff1W6c2HQuy_jlF6ibbjy4TKiVDVQWWL3h2IuN4S2Fi22Q6lFV5oFOvxWmxj_TXvax34z2dClMX3tnlTZyo4ifdQ5urqPaGfnBci_-J7jY-RP1vQc4fWxwSNbj2X2lSB3umI0GLWQp_vI2JwiOXCJL4dgqetngTPRU2aWfeFXKGoyl0pP-8H6e-CgYwy-RS28mfpsIlUzPjx90O7ZuWUhTIvsgUpLAzz7NMhoFFLmmqIQaTwkuIYGR1ABpb3zbF31uxiOtJeYsoKn6Z4c12ZQzx3HXaAod5zmM4gXK48DpQsZnY9TQMMYqlEc0tOnNYjD3xyTYK8KGCFIJklywlLzAxVPnJrYMELONG_Rw71GtBxBPASmQAE2l5nqHBXJjtjQYLHZ_lv7WaMj96nnICXG49fd2PAfDCfI0yyEANM2HfYxgV_CGlZRAoX9xapfkH1kOPlJHVjPn2HSe4auaBmx7afQ0Tc30ttPrUMtv8n1sm8lW0hvAwpRuk6QAECD1mKtklIvM6EgJvbmwujSkOrCWGRfDYbfMFKNdkFKpV0=	2026-12-29 12:37:56.199116+00	\N	2026-12-29 11:38:26.38809+00	\N	2026-12-29 11:37:55.126936+00	2026-12-29 11:37:56.38809+00	\N	con-1a2c197b699097c340da9fa	Active	\N	https://127.0.0.1:24534	broker-con-1a2c197b699097c340da9fa	t	\N
\.
COPY public.blueprints (id, flavor, sealed_templates) FROM stdin;
\.
COPY public.candidate_solvers (id, candidate, solver_id, via, claimed_at) FROM stdin;
\.
COPY public.candidates (id, peer, name, offer, updated_at, type, architecture, gpu_model, country, category, terms, latency, carbon, currency, whole_cost, least_cost, cpu_cost, memory_cost, pods_cost, storage_cost, gpu_cost, listed, grain_cpu, grain_memory, grain_pods, grain_storage, grain_gpu, grain_instances, step_cpu, step_memory, step_pods, step_storage, step_gpu, step_instances) FROM stdin;
seller.pool	seller	pool	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{},"forSale":true}	2026-12-29 11:37:53.586671+00	K8Slice	amd64	\N	\N	\N		\N	1e+200	EUR	3.2	0.02909090909090909	0.0001	2.3283064365386964e-11	0.02909090909090909	3.2	3.2	t	1	1	1	1	1	1	1	1	1	1	1	1
seller.far	seller	far	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}	2026-12-29 11:37:53.586671+00	K8Slice	amd64	\N	\N	\N		\N	1e+200	USD	0.8821917808219178	0.008019925280199253	5.513698630136986e-05	2.5675160019365077e-11	0.008019925280199253	0.8821917808219178	0.8821917808219178	t	1	1	1	1	1	1	1	1	1	1	1	1
seller.repriced	seller	repriced	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"4","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"2.00","currency":"EUR","period":"hour"},"labels":{},"forSale":true}	2026-12-29 11:37:54.700766+00	K8Slice	amd64	\N	\N	\N		\N	1e+200	EUR	2	0.01818181818181818	0.0005	5.820766091346741e-11	0.01818181818181818	2	2	t	1	1	1	1	1	1	1	1	1	1	1	1
seller.shrunk	seller	shrunk	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"2","memory":"32Gi","pods":110},"minimum":{},"step":{},"labels":{},"forSale":true}	2026-12-29 11:37:54.700766+00	K8Slice	amd64	\N	\N	\N		\N	1e+200	\N	1e+200	1e+200	1e+100	1e+100	1e+100	1e+100	1e+100	t	1	1	1	1	1	1	1	1	1	1	1	1
offline.spot	offline	spot	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"2","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"0.01","currency":"EUR","period":"hour"},"labels":{"tier":"spot"},"forSale":true}	2026-12-29 11:37:54.700766+00	K8Slice	amd64	\N	\N	\N	\n["tier", "spot"]\n	\N	1e+200	EUR	0.01	9.09090909090909e-05	5e-06	2.9103830456733704e-13	9.09090909090909e-05	0.01	0.01	t	1	1	1	1	1	1	1	1	1	1	1	1
seller.full	seller	full	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"2","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"0.03","currency":"EUR","period":"hour"},"labels":{"tier":"spot"},"forSale":true}	2026-12-29 11:37:54.700766+00	K8Slice	amd64	\N	\N	\N	\n["tier", "spot"]\n	\N	1e+200	EUR	0.03	0.00027272727272727274	1.5e-05	8.731149137020111e-13	0.00027272727272727274	0.03	0.03	t	1	1	1	1	1	1	1	1	1	1	1	1
seller.spot	seller	spot	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"2","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"0.04","currency":"EUR","period":"hour"},"labels":{"tier":"spot"},"forSale":true}	2026-12-29 11:37:54.700766+00	K8Slice	amd64	\N	\N	\N	\n["tier", "spot"]\n	\N	1e+200	EUR	0.04	0.0003636363636363636	2e-05	1.1641532182693482e-12	0.0003636363636363636	0.04	0.04	t	1	1	1	1	1	1	1	1	1	1	1	1
seller.deleted	seller	deleted	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"2","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"0.02","currency":"EUR","period":"hour"},"labels":{"tier":"spot"},"forSale":true}	2026-12-29 11:37:54.700766+00	K8Slice	amd64	\N	\N	\N	\n["tier", "spot"]\n	\N	1e+200	EUR	0.02	0.0001818181818181818	1e-05	5.820766091346741e-13	0.0001818181818181818	0.02	0.02	f	1	1	1	1	1	1	1	1	1	1	1	1
\.
COPY public.contracts (id, side, phase, owner, buyer, seller, candidate, flavor, offer, hold, transaction, seller_contract, resources, price, cost_per_hour, sealed_configuration, duration_seconds, expires_at, warn_at, due_at, handed_over, flag, end_reason, created_at, changed_at, ended_at) FROM stdin;
con-1a2c197b103b39e17867d1d	bought	Active	ada	buyer	seller	seller.far	far	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}	hold-1a2c197b0ed4abb42813e98	tx-544a996518aa93de13bd9b6e93e49366	con-1a2c197b103b39e17867d1d	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	0.050942	\N	2592000	2027-01-28 11:37:53.725002+00	2027-01-28 10:37:53.725002+00	\N	f	\N	\N	2026-12-29 11:37:53.750468+00	\N	\N
con-1a2c197b176f4a6dd290fb7	bought	Active	ada	buyer	seller	seller.far	far	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}	hold-1a2c197b16b328755f8309c	tx-f4bd80a71b41f23eba67ca8e8e898790	con-1a2c197b176f4a6dd290fb7	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	0.055137	\N	2592000	2027-01-29 11:37:53.81018+00	2027-01-29 10:37:53.81018+00	\N	f	\N	\N	2026-12-29 11:37:53.821103+00	2026-12-29 11:37:53.874055+00	\N
con-1a2c197b1eeba6edb767a91	bought	Active	ada	buyer	seller	seller.pool	pool	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{},"forSale":true}	hold-1a2c197b1ddfbd50e4d8ece	tx-2fd9bc52e8b4a26ba4b48237080f4bd6	con-1a2c197b1eeba6edb767a91	[1000, 4294967296, 3, 0, 0, 0]	{"amount":"0.10","currency":"EUR","period":"hour"}	0.10	\N	2592000	2027-01-28 11:37:53.92086+00	2027-01-28 10:37:53.92086+00	\N	f	\N	\N	2026-12-29 11:37:53.926122+00	\N	\N
con-1a2c197b2759e388e7852b5	local	Active	ada	buyer	buyer	local.pool	pool	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"1.60","currency":"EUR","period":"hour"},"labels":{},"forSale":true}	hold-1a2c197b24534461c38d3c2	hold-1a2c197b24534461c38d3c2	\N	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"0.10","currency":"EUR","period":"hour"}	0.10	\N	2592000	2027-01-28 11:37:54.037027+00	2027-01-28 10:37:54.037027+00	\N	f	\N	\N	2026-12-29 11:37:54.037027+00	\N	\N
con-1a2c197b26231f22540d9d1	bought	Active	ada	buyer	seller	seller.far	far	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}	hold-1a2c197b2452c140eb082e9	tx-adbec55ed70767b7c5c37a7c16d96667	con-1a2c197b26231f22540d9d1	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	0.055137	\N	2592000	2027-01-28 11:37:54.050766+00	2027-01-28 10:37:54.050766+00	\N	f	\N	\N	2026-12-29 11:37:54.059125+00	\N	\N
con-1a2c197b2624015bd0f7322	bought	Active	ada	buyer	seller	seller.pool	pool	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{},"forSale":true}	hold-1a2c197b245eafd29d4a0fd	tx-6633d50bf781e66101f2ee11f06ee592	con-1a2c197b2624015bd0f7322	[1000, 4294967296, 3, 0, 0, 0]	{"amount":"0.10","currency":"EUR","period":"hour"}	0.10	\N	2592000	2027-01-28 11:37:54.050766+00	2027-01-28 10:37:54.050766+00	\N	f	\N	\N	2026-12-29 11:37:54.059125+00	\N	\N
con-1a2c197b2b9f9f56d537b1e	local	Active	bob	buyer	buyer	local.pool	pool	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"1.60","currency":"EUR","period":"hour"},"labels":{},"forSale":true}	hold-1a2c197b2b9b6648bb9b97f	hold-1a2c197b2b9b6648bb9b97f	\N	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"0.10","currency":"EUR","period":"hour"}	0.10	\N	2592000	2027-01-28 11:37:54.104249+00	2027-01-28 10:37:54.104249+00	\N	f	\N	\N	2026-12-29 11:37:54.104249+00	\N	\N
con-1a2c197b3760e4fc9068b2d	local	Active	ada	buyer	buyer	local.shrunk	shrunk	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"4","memory":"32Gi","pods":110},"minimum":{},"step":{},"labels":{},"forSale":true}	hold-1a2c197b376f67218553b46	hold-1a2c197b376f67218553b46	\N	[3000, 25769803776, 82, 0, 0, 0]	\N	\N	\N	2592000	2027-01-28 11:37:54.294513+00	2027-01-28 10:37:54.294513+00	\N	f	\N	\N	2026-12-29 11:37:54.294513+00	\N	\N
con-1a2c197b38045e4535814c4	local	Active	ada	buyer	buyer	local.withdrawn	withdrawn	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"4","memory":"32Gi","pods":110},"minimum":{},"step":{},"labels":{},"forSale":true}	hold-1a2c197b380166eacb53752	hold-1a2c197b380166eacb53752	\N	[3000, 25769803776, 82, 0, 0, 0]	\N	\N	\N	2592000	2027-01-28 11:37:54.303979+00	2027-01-28 10:37:54.303979+00	\N	f	\N	\N	2026-12-29 11:37:54.303979+00	\N	\N
con-1a2c197b3bbdd1bc07183c4	bought	Active	ada	buyer	seller	seller.repriced	repriced	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"4","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"1.00","currency":"EUR","period":"hour"},"labels":{},"forSale":true}	hold-1a2c197b3b3cbac3d08de60	tx-85012a84673446a36b8510180277a870	con-1a2c197b3bbdd1bc07183c4	[3000, 25769803776, 82, 0, 0, 0]	{"amount":"1.50","currency":"EUR","period":"hour"}	1.50	\N	2592000	2027-01-29 11:37:54.378241+00	2027-01-29 10:37:54.378241+00	\N	f	Its seller renewed it above the agreed price: at 1.50 EUR per hour, not 0.75 EUR per hour. It does not renew itself. Release it, or renew it with a maxCostPerHour that covers that.	\N	2026-12-29 11:37:54.385911+00	2026-12-29 11:37:54.461089+00	\N
con-1a2c197b3d8491272ca2133	local	Active	ada	buyer	buyer	local.pool	pool	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"1.60","currency":"EUR","period":"hour"},"labels":{},"forSale":true}	hold-1a2c197b3d8a58137d14225	hold-1a2c197b3d8a58137d14225	\N	[3000, 6442450944, 20, 0, 0, 0]	{"amount":"0.30","currency":"EUR","period":"hour"}	0.30	\N	2592000	2027-01-28 11:37:54.39223+00	2027-01-28 10:37:54.39223+00	\N	f	Its CR is gone. Release it if it is not in use.	\N	2026-12-29 11:37:54.39223+00	2026-12-29 11:37:54.468669+00	\N
con-1a2c197b3959dceb5dbc049	bought	Active	ada	buyer	seller	seller.shrunk	shrunk	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"4","memory":"32Gi","pods":110},"minimum":{},"step":{},"labels":{},"forSale":true}	hold-1a2c197b38a39114fbbc21d	tx-f4be19152d46ac1ccec30c33258953ca	con-1a2c197b3959dceb5dbc049	[3000, 25769803776, 82, 0, 0, 0]	\N	\N	\N	2592000	2027-01-28 11:37:54.341574+00	2027-01-28 10:37:54.341574+00	\N	f	Its seller says: Its flavor shrank below what is sold, by cpu 1. Release a contract, or have its seller restore the flavor.	\N	2026-12-29 11:37:54.348536+00	2026-12-29 11:37:54.550774+00	\N
con-1a2c197b699097c340da9fa	bought	Active	ada	buyer	seller	seller.pool	pool	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"32","memory":"128Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"3.20","currency":"EUR","period":"hour"},"labels":{},"forSale":true}	hold-1a2c197b690417c0a9b204b	tx-b84b4c398953fe42c271d623a539bc21	con-1a2c197b699097c340da9fa	[2000, 4294967296, 5, 0, 0, 0]	{"amount":"0.20","currency":"EUR","period":"hour"}	0.20	\N	2592000	2027-01-28 11:37:55.115712+00	2027-01-28 10:37:55.115712+00	\N	f	\N	\N	2026-12-29 11:37:55.121024+00	\N	\N
con-1a2c197bc20706518a51508	bought	Active	ada	buyer	seller	seller.far	far	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}	hold-1a2c197bc1be80d51c6075e	tx-f636f529342a0c2c34c48702f926c8da	con-1a2c197bc20706518a51508	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	0.055137	\N	2592000	2027-01-28 11:37:56.537544+00	2027-01-28 10:37:56.537544+00	\N	f	\N	\N	2026-12-29 11:37:56.553595+00	\N	\N
con-1a2c197bc6e6ef5c7cd32de	bought	Ending	ada	buyer	seller	seller.far	far	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"700","currency":"USD","period":"month"},"labels":{},"forSale":true}	hold-1a2c197bc5c6e52c077138f	tx-fe6a5da1a40ba59727e35bf874463aab	con-1a2c197bc6e6ef5c7cd32de	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	0.055137	\N	2592000	2027-01-28 11:37:56.602603+00	\N	\N	f	\N	released	2026-12-29 11:37:56.60875+00	2026-12-29 11:37:56.628365+00	\N
\.
COPY public.discoveries (id, owner, origin, request, candidates, has_more, peers, misses, created_at, updated_at, due_at) FROM stdin;
dis-1a2c197b0c881b075673f83	ada	\N	{"selector":{"type":"K8Slice","sort":"cost"},"timeoutSeconds":5.0,"subscribe":false,"maxCandidates":100}	["seller.far","local.pool","seller.pool"]	f	[{"name":"seller","outcome":"ok","detail":"2 flavors"},{"name":"silent","outcome":"refused","detail":"it answered 503"}]	[]	2026-12-29 11:37:53.608481+00	2026-12-29 11:37:53.608481+00	\N
dis-1a2c197b36c9bcc0cffbe7e	ada	\N	{"selector":{"type":"K8Slice","sort":"cost"},"timeoutSeconds":5.0,"subscribe":false,"maxCandidates":100}	["seller.far","seller.repriced","local.pool","seller.pool","local.shrunk","local.withdrawn","seller.shrunk"]	f	[{"name":"seller","outcome":"ok","detail":"4 flavors"},{"name":"silent","outcome":"refused","detail":"it answered 503"}]	[]	2026-12-29 11:37:54.284004+00	2026-12-29 11:37:54.284004+00	\N
dis-1a2c197b52dc7090532ad02	ada	\N	{"selector":{"type":"K8Slice","cpu":"1","labels":{"tier":"spot"},"sort":"cost"},"timeoutSeconds":5.0,"subscribe":false,"maxCandidates":100}	["offline.spot","seller.deleted","seller.full","seller.spot"]	f	[{"name":"offline","outcome":"ok","detail":"1 flavor"},{"name":"seller","outcome":"ok","detail":"7 flavors"},{"name":"silent","outcome":"refused","detail":"it answered 503"}]	[{"candidate":"local.pool","lacks":[{"constraint":"labels.tier","asked":"spot"}]},{"candidate":"seller.far","lacks":[{"constraint":"labels.tier","asked":"spot"}]},{"candidate":"seller.pool","lacks":[{"constraint":"labels.tier","asked":"spot"}]},{"candidate":"seller.repriced","lacks":[{"constraint":"labels.tier","asked":"spot"}]},{"candidate":"local.shrunk","lacks":[{"constraint":"forSale","asked":"true","found":"false"}]}]	2026-12-29 11:37:54.733618+00	2026-12-29 11:37:54.733618+00	\N
\.
COPY public.events (id, at, actor, type, subject, detail, owner, candidate) FROM stdin;
1	2026-12-29 11:37:53.242455+00	admin	flavor.created	pool	Offers cpu 16, memory 32Gi, pods 110	\N	local.pool
2	2026-12-29 11:37:53.253055+00	admin	namespace.limited	team	Limits set to {'cpu': '32'}	namespace:team	\N
3	2026-12-29 11:37:53.524043+00	admin	peer.added	seller	Called at http://127.0.0.1:42395	\N	\N
4	2026-12-29 11:37:53.532125+00	admin	peer.added	silent	Called at http://127.0.0.1:38775	\N	\N
5	2026-12-29 11:37:53.537235+00	admin	token.created	ada	Created with the role user	\N	\N
6	2026-12-29 11:37:53.54596+00	admin	rate.changed	USD	1 USD is 0.85 EUR	\N	\N
7	2026-12-29 11:37:53.586671+00	system	peer.refreshed	seller	Its flavors: 2 new	\N	\N
8	2026-12-29 11:37:53.586671+00	system	peer.answered	seller	ok: 2 flavors	\N	\N
9	2026-12-29 11:37:53.586671+00	system	peer.failed	silent	refused: it answered 503	\N	\N
10	2026-12-29 11:37:53.608481+00	ada	discovery.created	dis-1a2c197b0c881b075673f83	3 candidates match. No usable answer from silent.	ada	\N
11	2026-12-29 11:37:53.644614+00	ada	reservation.pending	res-1a2c197b0ec5b3fa316a825	Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far	ada	seller.far
12	2026-12-29 11:37:53.699683+00	system	reservation.pending	res-1a2c197b0ec5b3fa316a825	Asking seller to purchase cpu 1, memory 2Gi, pods 6 of seller.far	ada	seller.far
13	2026-12-29 11:37:53.750468+00	system	contract.signed	con-1a2c197b103b39e17867d1d	cpu 1, memory 2Gi, pods 6 of seller.far at 43.75 USD per month, until 2027-01-28T11:37:53Z	ada	seller.far
14	2026-12-29 11:37:53.750468+00	system	reservation.purchased	res-1a2c197b0ec5b3fa316a825	cpu 1, memory 2Gi, pods 6 of seller.far, as con-1a2c197b103b39e17867d1d	ada	seller.far
15	2026-12-29 11:37:53.757589+00	admin	rate.changed	USD	1 USD is 0.92 EUR	\N	\N
16	2026-12-29 11:37:53.77152+00	ada	reservation.pending	res-1a2c197b16bdf0a441e6fe0	Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far	ada	seller.far
17	2026-12-29 11:37:53.791351+00	system	reservation.pending	res-1a2c197b16bdf0a441e6fe0	Asking seller to purchase cpu 1, memory 2Gi, pods 6 of seller.far	ada	seller.far
18	2026-12-29 11:37:53.821103+00	system	contract.signed	con-1a2c197b176f4a6dd290fb7	cpu 1, memory 2Gi, pods 6 of seller.far at 43.75 USD per month, until 2027-01-28T11:37:53Z	ada	seller.far
19	2026-12-29 11:37:53.821103+00	system	reservation.purchased	res-1a2c197b16bdf0a441e6fe0	cpu 1, memory 2Gi, pods 6 of seller.far, as con-1a2c197b176f4a6dd290fb7	ada	seller.far
20	2026-12-29 11:37:53.832602+00	ada	reservation.renewing	res-1a2c197b16bdf0a441e6fe0	Asking seller to renew con-1a2c197b176f4a6dd290fb7	ada	seller.far
21	2026-12-29 11:37:53.874055+00	system	contract.renewed	con-1a2c197b176f4a6dd290fb7	At 43.75 USD per month, until 2027-01-29T11:37:53Z	ada	seller.far
22	2026-12-29 11:37:53.874055+00	system	reservation.renewed	res-1a2c197b16bdf0a441e6fe0	Renewed by seller	ada	seller.far
23	2026-12-29 11:37:53.885276+00	ada	reservation.pending	res-1a2c197b1dd1fc7ce217de0	Asking seller to reserve cpu 1, memory 4Gi, pods 3 of seller.pool	ada	seller.pool
24	2026-12-29 11:37:53.912681+00	system	reservation.pending	res-1a2c197b1dd1fc7ce217de0	Asking seller to purchase cpu 1, memory 4Gi, pods 3 of seller.pool	ada	seller.pool
25	2026-12-29 11:37:53.926122+00	system	contract.signed	con-1a2c197b1eeba6edb767a91	cpu 1, memory 4Gi, pods 3 of seller.pool at 0.10 EUR per hour, until 2027-01-28T11:37:53Z	ada	seller.pool
26	2026-12-29 11:37:53.926122+00	system	reservation.purchased	res-1a2c197b1dd1fc7ce217de0	cpu 1, memory 4Gi, pods 3 of seller.pool, as con-1a2c197b1eeba6edb767a91	ada	seller.pool
27	2026-12-29 11:37:53.932409+00	ada	reservation.pending	res-1a2c197b20c9735f553f46f	Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far	ada	seller.far
28	2026-12-29 11:37:53.932409+00	ada	reservation.held	res-1a2c197b20c9313d99b02af	cpu 1, memory 2Gi, pods 6 of local.pool, held until 2026-12-29T12:37:53Z	ada	local.pool
29	2026-12-29 11:37:53.932409+00	ada	reservation.pending	res-1a2c197b20d7ee677543cd7	Asking seller to reserve cpu 1, memory 4Gi, pods 3 of seller.pool	ada	seller.pool
30	2026-12-29 11:37:53.932409+00	ada	reservation.pending	res-1a2c197b20ca5df0ccca00c	Claiming seller.far, local.pool, seller.pool	ada	\N
31	2026-12-29 11:37:53.969881+00	system	reservation.held	res-1a2c197b20c9735f553f46f	cpu 1, memory 2Gi, pods 6 of seller.far, held until 2026-12-29T12:37:53Z	ada	seller.far
32	2026-12-29 11:37:53.969881+00	system	reservation.held	res-1a2c197b20d7ee677543cd7	cpu 1, memory 4Gi, pods 3 of seller.pool, held until 2026-12-29T12:37:53Z	ada	seller.pool
33	2026-12-29 11:37:53.978805+00	system	reservation.held	res-1a2c197b20ca5df0ccca00c	Its 3 items are Held	ada	\N
34	2026-12-29 11:37:53.988522+00	ada	reservation.pending	res-1a2c197b2451e507d82eaf6	Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far	ada	seller.far
35	2026-12-29 11:37:53.988522+00	ada	reservation.held	res-1a2c197b245ec21484e8760	cpu 1, memory 2Gi, pods 6 of local.pool, held until 2026-12-29T11:42:53Z	ada	local.pool
36	2026-12-29 11:37:53.988522+00	ada	reservation.pending	res-1a2c197b2455e9c67d79064	Asking seller to reserve cpu 1, memory 4Gi, pods 3 of seller.pool	ada	seller.pool
37	2026-12-29 11:37:53.988522+00	ada	reservation.pending	res-1a2c197b245a10e4f30f830	Claiming seller.far, local.pool, seller.pool	ada	\N
38	2026-12-29 11:37:54.026775+00	system	reservation.held	res-1a2c197b2451e507d82eaf6	cpu 1, memory 2Gi, pods 6 of seller.far, held until 2026-12-29T11:42:54Z	ada	seller.far
39	2026-12-29 11:37:54.026775+00	system	reservation.held	res-1a2c197b2455e9c67d79064	cpu 1, memory 4Gi, pods 3 of seller.pool, held until 2026-12-29T11:42:54Z	ada	seller.pool
40	2026-12-29 11:37:54.037027+00	ada	reservation.pending	res-1a2c197b2451e507d82eaf6	Asking seller to purchase cpu 1, memory 2Gi, pods 6 of seller.far	ada	seller.far
41	2026-12-29 11:37:54.037027+00	ada	contract.signed	con-1a2c197b2759e388e7852b5	cpu 1, memory 2Gi, pods 6 of local.pool at 0.10 EUR per hour, until 2027-01-28T11:37:54Z	ada	local.pool
42	2026-12-29 11:37:54.037027+00	ada	reservation.purchased	res-1a2c197b245ec21484e8760	cpu 1, memory 2Gi, pods 6 of local.pool, as con-1a2c197b2759e388e7852b5	ada	local.pool
43	2026-12-29 11:37:54.037027+00	ada	reservation.pending	res-1a2c197b2455e9c67d79064	Asking seller to purchase cpu 1, memory 4Gi, pods 3 of seller.pool	ada	seller.pool
44	2026-12-29 11:37:54.059125+00	system	contract.signed	con-1a2c197b26231f22540d9d1	cpu 1, memory 2Gi, pods 6 of seller.far at 43.75 USD per month, until 2027-01-28T11:37:54Z	ada	seller.far
45	2026-12-29 11:37:54.059125+00	system	reservation.purchased	res-1a2c197b2451e507d82eaf6	cpu 1, memory 2Gi, pods 6 of seller.far, as con-1a2c197b26231f22540d9d1	ada	seller.far
46	2026-12-29 11:37:54.059125+00	system	contract.signed	con-1a2c197b2624015bd0f7322	cpu 1, memory 4Gi, pods 3 of seller.pool at 0.10 EUR per hour, until 2027-01-28T11:37:54Z	ada	seller.pool
47	2026-12-29 11:37:54.059125+00	system	reservation.purchased	res-1a2c197b2455e9c67d79064	cpu 1, memory 4Gi, pods 3 of seller.pool, as con-1a2c197b2624015bd0f7322	ada	seller.pool
48	2026-12-29 11:37:54.067597+00	system	reservation.purchased	res-1a2c197b245a10e4f30f830	Its 3 items are Purchased	ada	\N
49	2026-12-29 11:37:54.079374+00	admin	token.created	bob	Created with the role user	\N	\N
50	2026-12-29 11:37:54.104249+00	bob	contract.signed	con-1a2c197b2b9f9f56d537b1e	cpu 1, memory 2Gi, pods 6 of local.pool at 0.10 EUR per hour, until 2027-01-28T11:37:54Z	bob	local.pool
51	2026-12-29 11:37:54.104249+00	bob	reservation.purchased	res-1a2c197b2b9b809ddb563d1	cpu 1, memory 2Gi, pods 6 of local.pool, as con-1a2c197b2b9f9f56d537b1e	bob	local.pool
67	2026-12-29 11:37:54.385911+00	system	contract.signed	con-1a2c197b3bbdd1bc07183c4	cpu 3, memory 24Gi, pods 82 of seller.repriced at 0.75 EUR per hour, until 2027-01-28T11:37:54Z	ada	seller.repriced
68	2026-12-29 11:37:54.385911+00	system	reservation.purchased	res-1a2c197b3b3ae13dc53879b	cpu 3, memory 24Gi, pods 82 of seller.repriced, as con-1a2c197b3bbdd1bc07183c4	ada	seller.repriced
85	2026-12-29 11:37:54.924624+00	system	reservation.pending	res-1a2c197b5e332fbd594daf4	No usable answer from the seller offline: cannot connect to http://127.0.0.1:15713: connection refused.	ada	offline.spot
87	2026-12-29 11:37:54.959987+00	system	reservation.pending	res-1a2c197b5e332fbd594daf4	The seller seller refused: There is no flavor named 'deleted'.	ada	seller.deleted
91	2026-12-29 11:37:55.02094+00	system	peer.refreshed	seller	Its flavors: 1 changed	\N	\N
95	2026-12-29 11:37:55.104103+00	system	reservation.pending	res-1a2c197b6902f5a8da955a2	Asking seller to purchase cpu 2, memory 4Gi, pods 5 of seller.pool	ada	seller.pool
106	2026-12-29 11:37:56.569527+00	ada	reservation.pending	res-1a2c197bc5b59f2ec9a56de	Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far	ada	seller.far
111	2026-12-29 11:37:56.621973+00	system	reservation.unanswered	res-1a2c197bc1b4c63b1d24216	The outcome of the renew at seller is unknown: the connection was lost before the answer. It is asked again.	ada	seller.far
116	2026-12-29 11:37:56.658044+00	system	reservation.pending	res-1a2c197bca13991769e3ddd	Asking seller to purchase cpu 1, memory 4Gi, pods 3 of seller.pool	ada	seller.pool
52	2026-12-29 11:37:54.113845+00	admin	token.revoked	bob	Revoked. What it holds stands	\N	\N
57	2026-12-29 11:37:54.294513+00	ada	contract.signed	con-1a2c197b3760e4fc9068b2d	cpu 3, memory 24Gi, pods 82 of local.shrunk at an unknown price, until 2027-01-28T11:37:54Z	ada	local.shrunk
58	2026-12-29 11:37:54.294513+00	ada	reservation.purchased	res-1a2c197b37628a9235aa847	cpu 3, memory 24Gi, pods 82 of local.shrunk, as con-1a2c197b3760e4fc9068b2d	ada	local.shrunk
62	2026-12-29 11:37:54.333572+00	system	reservation.pending	res-1a2c197b38a04f72a55579a	Asking seller to purchase cpu 3, memory 24Gi, pods 82 of seller.shrunk	ada	seller.shrunk
69	2026-12-29 11:37:54.39223+00	ada	contract.signed	con-1a2c197b3d8491272ca2133	cpu 3, memory 6Gi, pods 20 of local.pool at 0.30 EUR per hour, until 2027-01-28T11:37:54Z	ada	local.pool
70	2026-12-29 11:37:54.39223+00	ada	reservation.purchased	res-1a2c197b3d81b623f06cce8	cpu 3, memory 6Gi, pods 20 of local.pool, as con-1a2c197b3d8491272ca2133	ada	local.pool
90	2026-12-29 11:37:54.99973+00	system	reservation.pending	res-1a2c197b5e332fbd594daf4	The seller seller refused: local.full cannot give this (cpu: asked 1, free 0; memory: asked 16Gi, free 0; pods: asked 55, free 0). Ask for less, or choose another.	ada	seller.full
96	2026-12-29 11:37:55.121024+00	system	contract.signed	con-1a2c197b699097c340da9fa	cpu 2, memory 4Gi, pods 5 of seller.pool at 0.20 EUR per hour, until 2027-01-28T11:37:55Z	ada	seller.pool
97	2026-12-29 11:37:55.121024+00	system	reservation.purchased	res-1a2c197b6902f5a8da955a2	cpu 2, memory 4Gi, pods 5 of seller.pool, as con-1a2c197b699097c340da9fa	ada	seller.pool
99	2026-12-29 11:37:55.352103+00	system	allocation.provisioning	alloc-f921d1b0f5f8f1e6d0dfd89	Waiting for the seller's operator	ada	\N
112	2026-12-29 11:37:56.628365+00	ada	contract.ending	con-1a2c197bc6e6ef5c7cd32de	Released. Its capacity returns once it is free	ada	seller.far
113	2026-12-29 11:37:56.628365+00	ada	reservation.released	res-1a2c197bc5b59f2ec9a56de	Released by ada	ada	seller.far
118	2026-12-29 11:37:56.679759+00	ada	reservation.pending	res-1a2c197bcc822e572790594	Asking seller to reserve cpu 1, memory 4Gi, pods 3 of seller.pool	ada	seller.pool
53	2026-12-29 11:37:54.166234+00	admin	flavor.created	shrunk	Offers cpu 4, memory 32Gi, pods 110	\N	local.shrunk
65	2026-12-29 11:37:54.35524+00	ada	reservation.pending	res-1a2c197b3b3ae13dc53879b	Asking seller to reserve cpu 3, memory 24Gi, pods 82 of seller.repriced	ada	seller.repriced
72	2026-12-29 11:37:54.409584+00	admin	flavor.withdrawn	withdrawn	Withdrawn. That is short of what is in use by cpu 3, memory 24Gi, pods 82: selling stops and its contracts are flagged	\N	local.withdrawn
77	2026-12-29 11:37:54.468669+00	system	contract.flagged	con-1a2c197b3d8491272ca2133	Its CR is gone. Release it if it is not in use.	ada	local.pool
80	2026-12-29 11:37:54.700766+00	system	peer.refreshed	offline	Its flavors: 1 new	\N	\N
81	2026-12-29 11:37:54.700766+00	system	peer.answered	offline	ok: 1 flavor	\N	\N
82	2026-12-29 11:37:54.700766+00	system	peer.refreshed	seller	Its flavors: 2 changed, 3 new	\N	\N
94	2026-12-29 11:37:55.088106+00	ada	reservation.pending	res-1a2c197b6902f5a8da955a2	Asking seller to reserve cpu 2, memory 4Gi, pods 5 of seller.pool	ada	seller.pool
98	2026-12-29 11:37:55.126936+00	ada	allocation.requested	alloc-f921d1b0f5f8f1e6d0dfd89	cpu 2, memory 4Gi, pods 5 of con-1a2c197b699097c340da9fa	ada	\N
102	2026-12-29 11:37:56.507245+00	ada	reservation.pending	res-1a2c197bc1b4c63b1d24216	Asking seller to reserve cpu 1, memory 2Gi, pods 6 of seller.far	ada	seller.far
104	2026-12-29 11:37:56.553595+00	system	contract.signed	con-1a2c197bc20706518a51508	cpu 1, memory 2Gi, pods 6 of seller.far at 43.75 USD per month, until 2027-01-28T11:37:56Z	ada	seller.far
105	2026-12-29 11:37:56.553595+00	system	reservation.purchased	res-1a2c197bc1b4c63b1d24216	cpu 1, memory 2Gi, pods 6 of seller.far, as con-1a2c197bc20706518a51508	ada	seller.far
54	2026-12-29 11:37:54.177853+00	admin	flavor.created	withdrawn	Offers cpu 4, memory 32Gi, pods 110	\N	local.withdrawn
56	2026-12-29 11:37:54.284004+00	ada	discovery.created	dis-1a2c197b36c9bcc0cffbe7e	7 candidates match. No usable answer from silent.	ada	\N
73	2026-12-29 11:37:54.44357+00	ada	reservation.renewing	res-1a2c197b3b3ae13dc53879b	Asking seller to renew con-1a2c197b3bbdd1bc07183c4	ada	seller.repriced
78	2026-12-29 11:37:54.550774+00	system	contract.flagged	con-1a2c197b3959dceb5dbc049	Its seller says: Its flavor shrank below what is sold, by cpu 1. Release a contract, or have its seller restore the flavor.	ada	seller.shrunk
84	2026-12-29 11:37:54.914907+00	ada	reservation.pending	res-1a2c197b5e332fbd594daf4	Asking offline to reserve cpu 1, memory 16Gi, pods 55 of offline.spot	ada	offline.spot
89	2026-12-29 11:37:54.987059+00	ada	reservation.pending	res-1a2c197b5e332fbd594daf4	Asking seller to reserve cpu 1, memory 16Gi, pods 55 of seller.full	ada	seller.full
92	2026-12-29 11:37:55.04654+00	ada	reservation.pending	res-1a2c197b5e332fbd594daf4	Asking seller to reserve cpu 1, memory 16Gi, pods 55 of seller.spot	ada	seller.spot
101	2026-12-29 11:37:56.38809+00	system	allocation.active	alloc-f921d1b0f5f8f1e6d0dfd89	The namespace broker-con-1a2c197b699097c340da9fa at https://127.0.0.1:24534 is yours to use	ada	\N
115	2026-12-29 11:37:56.641597+00	ada	reservation.pending	res-1a2c197bca13991769e3ddd	Asking seller to reserve cpu 1, memory 4Gi, pods 3 of seller.pool	ada	seller.pool
119	2026-12-29 11:37:56.695917+00	system	reservation.unanswered	res-1a2c197bcc822e572790594	The outcome of the reserve at seller is unknown: the connection was lost before the answer. It is asked again.	ada	seller.pool
55	2026-12-29 11:37:54.244411+00	system	peer.refreshed	seller	Its flavors: 1 changed, 2 new	\N	\N
66	2026-12-29 11:37:54.369855+00	system	reservation.pending	res-1a2c197b3b3ae13dc53879b	Asking seller to purchase cpu 3, memory 24Gi, pods 82 of seller.repriced	ada	seller.repriced
100	2026-12-29 11:37:55.852079+00	system	allocation.provisioning	alloc-f921d1b0f5f8f1e6d0dfd89	Waiting for the seller's cluster to put the quota in force	ada	\N
59	2026-12-29 11:37:54.303979+00	ada	contract.signed	con-1a2c197b38045e4535814c4	cpu 3, memory 24Gi, pods 82 of local.withdrawn at an unknown price, until 2027-01-28T11:37:54Z	ada	local.withdrawn
60	2026-12-29 11:37:54.303979+00	ada	reservation.purchased	res-1a2c197b38048dc39e5d870	cpu 3, memory 24Gi, pods 82 of local.withdrawn, as con-1a2c197b38045e4535814c4	ada	local.withdrawn
63	2026-12-29 11:37:54.348536+00	system	contract.signed	con-1a2c197b3959dceb5dbc049	cpu 3, memory 24Gi, pods 82 of seller.shrunk at an unknown price, until 2027-01-28T11:37:54Z	ada	seller.shrunk
64	2026-12-29 11:37:54.348536+00	system	reservation.purchased	res-1a2c197b38a04f72a55579a	cpu 3, memory 24Gi, pods 82 of seller.shrunk, as con-1a2c197b3959dceb5dbc049	ada	seller.shrunk
103	2026-12-29 11:37:56.523719+00	system	reservation.pending	res-1a2c197bc1b4c63b1d24216	Asking seller to purchase cpu 1, memory 2Gi, pods 6 of seller.far	ada	seller.far
108	2026-12-29 11:37:56.60875+00	system	contract.signed	con-1a2c197bc6e6ef5c7cd32de	cpu 1, memory 2Gi, pods 6 of seller.far at 43.75 USD per month, until 2027-01-28T11:37:56Z	ada	seller.far
109	2026-12-29 11:37:56.60875+00	system	reservation.purchased	res-1a2c197bc5b59f2ec9a56de	cpu 1, memory 2Gi, pods 6 of seller.far, as con-1a2c197bc6e6ef5c7cd32de	ada	seller.far
117	2026-12-29 11:37:56.672889+00	system	reservation.unanswered	res-1a2c197bca13991769e3ddd	The outcome of the purchase at seller is unknown: the connection was lost before the answer. It is asked again.	ada	seller.pool
61	2026-12-29 11:37:54.31423+00	ada	reservation.pending	res-1a2c197b38a04f72a55579a	Asking seller to reserve cpu 3, memory 24Gi, pods 82 of seller.shrunk	ada	seller.shrunk
83	2026-12-29 11:37:54.733618+00	ada	discovery.created	dis-1a2c197b52dc7090532ad02	4 candidates match. No usable answer from silent.	ada	\N
86	2026-12-29 11:37:54.942875+00	ada	reservation.pending	res-1a2c197b5e332fbd594daf4	Asking seller to reserve cpu 1, memory 16Gi, pods 55 of seller.deleted	ada	seller.deleted
88	2026-12-29 11:37:54.979499+00	system	peer.refreshed	seller	Its flavors: 1 withdrawn	\N	\N
93	2026-12-29 11:37:55.071215+00	system	reservation.held	res-1a2c197b5e332fbd594daf4	cpu 1, memory 16Gi, pods 55 of seller.spot, held until 2026-12-29T12:37:55Z	ada	seller.spot
110	2026-12-29 11:37:56.615356+00	ada	reservation.renewing	res-1a2c197bc1b4c63b1d24216	Asking seller to renew con-1a2c197bc20706518a51508	ada	seller.far
114	2026-12-29 11:37:56.636289+00	system	reservation.unanswered	res-1a2c197bc5b59f2ec9a56de	The outcome of the release at seller is unknown: the connection was lost before the answer. It is asked again.	ada	seller.far
71	2026-12-29 11:37:54.400848+00	admin	flavor.updated	shrunk	Offers cpu 2, memory 32Gi, pods 110. That is short of what is in use by cpu 1: selling stops and its contracts are flagged	\N	local.shrunk
74	2026-12-29 11:37:54.461089+00	system	contract.renewed	con-1a2c197b3bbdd1bc07183c4	At 1.50 EUR per hour, until 2027-01-29T11:37:54Z	ada	seller.repriced
75	2026-12-29 11:37:54.461089+00	system	contract.flagged	con-1a2c197b3bbdd1bc07183c4	Its seller renewed it above the agreed price: at 1.50 EUR per hour, not 0.75 EUR per hour. It does not renew itself. Release it, or renew it with a maxCostPerHour that covers that.	ada	seller.repriced
76	2026-12-29 11:37:54.461089+00	system	reservation.renewed	res-1a2c197b3b3ae13dc53879b	Renewed by seller	ada	seller.repriced
79	2026-12-29 11:37:54.666761+00	admin	peer.added	offline	Called at http://127.0.0.1:15713	\N	\N
107	2026-12-29 11:37:56.594818+00	system	reservation.pending	res-1a2c197bc5b59f2ec9a56de	Asking seller to purchase cpu 1, memory 2Gi, pods 6 of seller.far	ada	seller.far
\.
COPY public.facts (id, value) FROM stdin;
node-id	buyer
key-check	bf6de9f0d98d7b8cfb4b162997fbc944
currency	EUR
rates	{"EUR": "1", "USD": "0.92"}
\.
COPY public.flavors (id, peer, name, offer, updated_at, type, architecture, gpu_model, country, category, terms, latency, carbon, currency, whole_cost, least_cost, cpu_cost, memory_cost, pods_cost, storage_cost, gpu_cost, source, grain_cpu, grain_memory, grain_pods, grain_storage, grain_gpu, grain_instances, step_cpu, step_memory, step_pods, step_storage, step_gpu, step_instances) FROM stdin;
local.pool	local	pool	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"16","memory":"32Gi","pods":110},"minimum":{},"step":{},"price":{"amount":"1.60","currency":"EUR","period":"hour"},"labels":{},"forSale":true}	2026-12-29 11:37:53.242455+00	K8Slice	amd64	\N	\N	\N		\N	1e+200	EUR	1.6	0.014545454545454545	0.0001	4.656612873077393e-11	0.014545454545454545	1.6	1.6	declared	1	1	1	1	1	1	1	1	1	1	1	1
local.shrunk	local	shrunk	{"type":"K8Slice","architecture":"amd64","capacity":{"cpu":"2","memory":"32Gi","pods":110},"minimum":{},"step":{},"labels":{},"forSale":true}	2026-12-29 11:37:54.400848+00	K8Slice	amd64	\N	\N	\N		\N	1e+200	\N	1e+200	1e+200	1e+100	1e+100	1e+100	1e+100	1e+100	declared	1	1	1	1	1	1	1	1	1	1	1	1
\.
COPY public.handovers (id, owner, message, workload, endpoints, sealed_credentials, sealed_kubeconfig, token_expires_at, ends_at, due_at, busy_until, created_at, updated_at, ended_at, phase, cause, applied, token_for, refresh_at) FROM stdin;
\.
COPY public.heartbeats (id, at) FROM stdin;
\.
COPY public.holds (id, pool, owner, state, expires_at, ended_at, amounts_cpu, amounts_memory, amounts_pods, amounts_storage, amounts_gpu, amounts_instances) FROM stdin;
hold-1a2c197b0ed4abb42813e98	seller.far	ada	sold	\N	\N	1000	2147483648	6	0	0	0
hold-1a2c197b16b328755f8309c	seller.far	ada	sold	\N	\N	1000	2147483648	6	0	0	0
hold-1a2c197b1ddfbd50e4d8ece	seller.pool	ada	sold	\N	\N	1000	4294967296	3	0	0	0
hold-1a2c197b20d442322c1445a	local.pool	ada	held	2026-12-29 12:37:53.932409+00	\N	1000	2147483648	6	0	0	0
hold-1a2c197b20ce3be442ac6a8	seller.far	ada	held	2026-12-29 12:37:53.969881+00	\N	1000	2147483648	6	0	0	0
hold-1a2c197b20d663c8ef04feb	seller.pool	ada	held	2026-12-29 12:37:53.969881+00	\N	1000	4294967296	3	0	0	0
hold-1a2c197b24534461c38d3c2	local.pool	ada	sold	\N	\N	1000	2147483648	6	0	0	0
hold-1a2c197b2452c140eb082e9	seller.far	ada	sold	\N	\N	1000	2147483648	6	0	0	0
hold-1a2c197b245eafd29d4a0fd	seller.pool	ada	sold	\N	\N	1000	4294967296	3	0	0	0
hold-1a2c197b2b9b6648bb9b97f	local.pool	bob	sold	\N	\N	1000	2147483648	6	0	0	0
hold-1a2c197b376f67218553b46	local.shrunk	ada	sold	\N	\N	3000	25769803776	82	0	0	0
hold-1a2c197b380166eacb53752	local.withdrawn	ada	sold	\N	\N	3000	25769803776	82	0	0	0
hold-1a2c197b38a39114fbbc21d	seller.shrunk	ada	sold	\N	\N	3000	25769803776	82	0	0	0
hold-1a2c197b3b3cbac3d08de60	seller.repriced	ada	sold	\N	\N	3000	25769803776	82	0	0	0
hold-1a2c197b3d8a58137d14225	local.pool	ada	sold	\N	\N	3000	6442450944	20	0	0	0
hold-1a2c197b5e4fdeea5834881	offline.spot	ada	released	\N	2026-12-29 11:37:54.924624+00	1000	17179869184	55	0	0	0
hold-1a2c197b5ff6ba5813ff353	seller.deleted	ada	released	\N	2026-12-29 11:37:54.959987+00	1000	17179869184	55	0	0	0
hold-1a2c197b62b0f4e6e08c2c0	seller.full	ada	released	\N	2026-12-29 11:37:54.99973+00	1000	17179869184	55	0	0	0
hold-1a2c197b66736dcaef13965	seller.spot	ada	held	2026-12-29 12:37:55.071215+00	\N	1000	17179869184	55	0	0	0
hold-1a2c197b690417c0a9b204b	seller.pool	ada	sold	\N	\N	2000	4294967296	5	0	0	0
hold-1a2c197bc1be80d51c6075e	seller.far	ada	sold	\N	\N	1000	2147483648	6	0	0	0
hold-1a2c197bc5c6e52c077138f	seller.far	ada	sold	\N	\N	1000	2147483648	6	0	0	0
hold-1a2c197bca24ef288f8f382	seller.pool	ada	held	\N	\N	1000	4294967296	3	0	0	0
hold-1a2c197bcc812838a84620f	seller.pool	ada	held	\N	\N	1000	4294967296	3	0	0	0
\.
COPY public.namespace_limits (id, limits) FROM stdin;
team	{"cpu":"32"}
\.
COPY public.peers (id, url, sealed_token, ca_cert, allow_http, source, created_at, node_id, extended, outcome, detail, latency_ms, checked_at, seen_at, etag, revision, contracts_mark) FROM stdin;
seller	http://127.0.0.1:42395	gAAAAABrM5uR3F3xZ2Y6MRYv6r9mSlHP_lPxII3DRJ0p1Kbv-i2619qTww456ZQIzZdj8mxx3A7_AEjTdWbaRZrXzlDmoW4107NEbsR8WmWe5bui1WA5KYvHJDtlDK1Vie0CddQ10KcH	\N	f	declared	2026-12-29 11:37:53.524043+00	seller	t	ok	7 flavors	23.2	2026-12-29 11:37:54.700766+00	2026-12-29 11:37:54.700766+00	\N	5	2026-12-29T11:37:21.766305+00:00
offline	http://127.0.0.1:15713	gAAAAABrM5uS_mYltToeR7k-QZ6UBlgy3oki5OLgMkVOin9w9Gjqo4MSv8CmisTS9cZpTVkxTnrWwcMV9WzJY-DFImos3DK0MmE4zpdQI9yX7liIfjJCynRYSeT-kTlpHLKGdtv5jqlh	\N	f	declared	2026-12-29 11:37:54.666761+00	offline	t	ok	1 flavor	22.2	2026-12-29 11:37:54.700766+00	2026-12-29 11:37:54.700766+00	"49057c8af00b0455fc9dd45f679ad9b2"	1	\N
silent	http://127.0.0.1:38775	\N	\N	f	declared	2026-12-29 11:37:53.532125+00	\N	f	refused	it answered 503	\N	2026-12-29 11:37:54.700766+00	\N	\N	0	\N
\.
COPY public.pools (id, sold, open_holds, selling, version, restocked_at, capacity_cpu, capacity_memory, capacity_pods, capacity_storage, capacity_gpu, capacity_instances, used_cpu, used_memory, used_pods, used_storage, used_gpu, used_instances, overhang_cpu, overhang_memory, overhang_pods, overhang_storage, overhang_gpu, overhang_instances, elsewhere_cpu, elsewhere_memory, elsewhere_pods, elsewhere_storage, elsewhere_gpu, elsewhere_instances) FROM stdin;
seller.full	[0, 0, 0, 0, 0, 0]	0	t	4	2026-12-29 11:37:55.02094+00	2000	34359738368	110	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0	2000	34359738368	110	0	0	0
seller.spot	[0, 0, 0, 0, 0, 0]	1	t	2	2026-12-29 11:37:54.700766+00	2000	34359738368	110	0	0	0	1000	17179869184	55	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0
seller.repriced	[3000, 25769803776, 82, 0, 0, 0]	0	t	2	2026-12-29 11:37:54.244411+00	4000	34359738368	110	0	0	0	3000	25769803776	82	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0
local.pool	[5000, 10737418240, 32, 0, 0, 0]	1	t	5	2026-12-29 11:37:53.242455+00	16000	34359738368	110	0	0	0	6000	12884901888	38	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0
local.shrunk	[3000, 25769803776, 82, 0, 0, 0]	0	t	3	2026-12-29 11:37:54.400848+00	2000	34359738368	110	0	0	0	3000	25769803776	82	0	0	0	1000	0	0	0	0	0	0	0	0	0	0	0
local.withdrawn	[3000, 25769803776, 82, 0, 0, 0]	0	f	3	2026-12-29 11:37:54.409584+00	0	0	0	0	0	0	3000	25769803776	82	0	0	0	3000	25769803776	82	0	0	0	0	0	0	0	0	0
seller.shrunk	[3000, 25769803776, 82, 0, 0, 0]	0	t	3	2026-12-29 11:37:54.700766+00	2000	34359738368	110	0	0	0	3000	25769803776	82	0	0	0	1000	0	0	0	0	0	0	8589934592	28	0	0	0
offline.spot	[0, 0, 0, 0, 0, 0]	0	t	3	2026-12-29 11:37:54.700766+00	2000	34359738368	110	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0
seller.deleted	[0, 0, 0, 0, 0, 0]	0	f	4	2026-12-29 11:37:54.700766+00	2000	34359738368	110	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0
seller.far	[5000, 10737418240, 30, 0, 0, 0]	1	t	7	2026-12-29 11:37:53.586671+00	16000	34359738368	110	0	0	0	6000	12884901888	36	0	0	0	0	0	0	0	0	0	0	0	0	0	0	0
seller.pool	[4000, 12884901888, 11, 0, 0, 0]	3	t	8	2026-12-29 11:37:54.244411+00	32000	137438953472	110	0	0	0	7000	25769803776	20	0	0	0	0	0	0	0	0	0	1000	4294967296	3	0	0	0
\.
COPY public.receipts (id, fingerprint, result, refusal, created_at) FROM stdin;
6e484a2df1d97092e87784980819af95	8551a74f1e89e63388d9118a3673e3e6	gAAAAABrM5uRoKd-aZAM96RNO-J8JLokFb-MiCC6pRNcBy2hwYTdx7sMZEx1Sc3mhZpumEeATefnrpL7J5IsRe0UXkkDk5dAkblOh93UGyRyTxO-IjX3XlthyCOsdXSvxR-U0Cdlp_lf	\N	2026-12-29 11:37:53.537235+00
5bb61de521d445418cee2cebf2e495f9	49e08094534ab14abbe1428bae25d68d	res-1a2c197b1dd1fc7ce217de0	\N	2026-12-29 11:37:53.885276+00
\.
COPY public.reservations (id, owner, phase, origin, items, bundle, discovery, asked, hold_seconds, buy, duration_seconds, auto_renew, max_cost_per_hour, sealed_configuration, solver_id, candidate, flavor, hold, resources, price, cost_per_hour, expires_at, contract, transaction, intent, attempts, request_id, renewal, tried, limits, problem, due_at, created_at, updated_at, ended_at) FROM stdin;
res-1a2c197b0ec5b3fa316a825	ada	Purchased	\N	\N	\N	\N	[1000, 0, 0, 0, 0, 0]	300	t	2592000	t	\N	\N	\N	seller.far	far	hold-1a2c197b0ed4abb42813e98	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	0.050942	2027-01-28 11:37:53.725002+00	con-1a2c197b103b39e17867d1d	tx-544a996518aa93de13bd9b6e93e49366	\N	0	e3c822bcf7bbd01e	\N	\N	{"cpu":"64"}	\N	2027-01-28 09:37:53.725002+00	2026-12-29 11:37:53.644614+00	2026-12-29 11:37:53.750468+00	\N
res-1a2c197b16bdf0a441e6fe0	ada	Purchased	\N	\N	\N	\N	[1000, 0, 0, 0, 0, 0]	300	t	2592000	t	\N	\N	\N	seller.far	far	hold-1a2c197b16b328755f8309c	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	0.055137	2027-01-29 11:37:53.81018+00	con-1a2c197b176f4a6dd290fb7	tx-f4bd80a71b41f23eba67ca8e8e898790	\N	0	ae0a49b3919b6900	\N	\N	{"cpu":"64"}	\N	2027-01-29 09:37:53.81018+00	2026-12-29 11:37:53.77152+00	2026-12-29 11:37:53.874055+00	\N
res-1a2c197b1dd1fc7ce217de0	ada	Purchased	\N	\N	\N	\N	[1000, 0, 0, 0, 0, 0]	300	t	2592000	t	\N	\N	\N	seller.pool	pool	hold-1a2c197b1ddfbd50e4d8ece	[1000, 4294967296, 3, 0, 0, 0]	{"amount":"0.10","currency":"EUR","period":"hour"}	0.10	2027-01-28 11:37:53.92086+00	con-1a2c197b1eeba6edb767a91	tx-2fd9bc52e8b4a26ba4b48237080f4bd6	\N	0	3257a6e6f7e8f352	\N	\N	{"cpu":"64"}	\N	2027-01-28 09:37:53.92086+00	2026-12-29 11:37:53.885276+00	2026-12-29 11:37:53.926122+00	\N
res-1a2c197b20c9313d99b02af	ada	Held	\N	\N	res-1a2c197b20ca5df0ccca00c	\N	[1000, 0, 0, 0, 0, 0]	3600	f	2592000	t	\N	\N	\N	local.pool	pool	hold-1a2c197b20d442322c1445a	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"0.10","currency":"EUR","period":"hour"}	0.10	2026-12-29 12:37:53.932409+00	\N	\N	\N	0	\N	\N	\N	\N	\N	2026-12-29 12:37:53.932409+00	2026-12-29 11:37:53.932409+00	2026-12-29 11:37:53.932409+00	\N
res-1a2c197b20c9735f553f46f	ada	Held	\N	\N	res-1a2c197b20ca5df0ccca00c	\N	[1000, 0, 0, 0, 0, 0]	3600	f	2592000	t	\N	\N	\N	seller.far	far	hold-1a2c197b20ce3be442ac6a8	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	0.055137	2026-12-29 12:37:53.969881+00	\N	tx-37f663ef1147871288fcc7f2b753c5e3	\N	0	276c58bd135ffec5	\N	\N	{"cpu":"64"}	\N	2026-12-29 12:37:53.969881+00	2026-12-29 11:37:53.932409+00	2026-12-29 11:37:53.969881+00	\N
res-1a2c197b20d7ee677543cd7	ada	Held	\N	\N	res-1a2c197b20ca5df0ccca00c	\N	[1000, 0, 0, 0, 0, 0]	3600	f	2592000	t	\N	\N	\N	seller.pool	pool	hold-1a2c197b20d663c8ef04feb	[1000, 4294967296, 3, 0, 0, 0]	{"amount":"0.10","currency":"EUR","period":"hour"}	0.10	2026-12-29 12:37:53.969881+00	\N	tx-2e58d768a86bc7e5e88ace79f4486ec7	\N	0	276c58bd135ffec5	\N	\N	{"cpu":"64"}	\N	2026-12-29 12:37:53.969881+00	2026-12-29 11:37:53.932409+00	2026-12-29 11:37:53.969881+00	\N
res-1a2c197b20ca5df0ccca00c	ada	Held	\N	["res-1a2c197b20c9735f553f46f","res-1a2c197b20c9313d99b02af","res-1a2c197b20d7ee677543cd7"]	\N	\N	[0, 0, 0, 0, 0, 0]	3600	f	2592000	t	\N	\N	\N				[3000, 8589934592, 15, 0, 0, 0]	\N	0.255137	2026-12-29 12:37:53.932409+00	\N	\N	\N	0	\N	\N	\N	\N	\N	\N	2026-12-29 11:37:53.932409+00	2026-12-29 11:37:53.978805+00	\N
res-1a2c197b245ec21484e8760	ada	Purchased	\N	\N	res-1a2c197b245a10e4f30f830	\N	[1000, 0, 0, 0, 0, 0]	300	t	2592000	t	\N	\N	\N	local.pool	pool	hold-1a2c197b24534461c38d3c2	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"0.10","currency":"EUR","period":"hour"}	0.10	2027-01-28 11:37:54.037027+00	con-1a2c197b2759e388e7852b5	\N	\N	0	\N	\N	\N	\N	\N	2027-01-28 09:37:54.037027+00	2026-12-29 11:37:53.988522+00	2026-12-29 11:37:54.037027+00	\N
res-1a2c197b3d81b623f06cce8	ada	Purchased	\N	\N	\N	\N	[3000, 0, 0, 0, 0, 0]	300	t	2592000	t	\N	\N	\N	local.pool	pool	hold-1a2c197b3d8a58137d14225	[3000, 6442450944, 20, 0, 0, 0]	{"amount":"0.30","currency":"EUR","period":"hour"}	0.30	2027-01-28 11:37:54.39223+00	con-1a2c197b3d8491272ca2133	\N	\N	0	\N	\N	\N	\N	\N	2027-01-28 09:37:54.39223+00	2026-12-29 11:37:54.39223+00	2026-12-29 11:37:54.39223+00	\N
res-1a2c197b2451e507d82eaf6	ada	Purchased	\N	\N	res-1a2c197b245a10e4f30f830	\N	[1000, 0, 0, 0, 0, 0]	300	t	2592000	t	\N	\N	\N	seller.far	far	hold-1a2c197b2452c140eb082e9	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	0.055137	2027-01-28 11:37:54.050766+00	con-1a2c197b26231f22540d9d1	tx-adbec55ed70767b7c5c37a7c16d96667	\N	0	e4a0942fa2f37d88	\N	\N	{"cpu":"64"}	\N	2027-01-28 09:37:54.050766+00	2026-12-29 11:37:53.988522+00	2026-12-29 11:37:54.059125+00	\N
res-1a2c197b2455e9c67d79064	ada	Purchased	\N	\N	res-1a2c197b245a10e4f30f830	\N	[1000, 0, 0, 0, 0, 0]	300	t	2592000	t	\N	\N	\N	seller.pool	pool	hold-1a2c197b245eafd29d4a0fd	[1000, 4294967296, 3, 0, 0, 0]	{"amount":"0.10","currency":"EUR","period":"hour"}	0.10	2027-01-28 11:37:54.050766+00	con-1a2c197b2624015bd0f7322	tx-6633d50bf781e66101f2ee11f06ee592	\N	0	e4a0942fa2f37d88	\N	\N	{"cpu":"64"}	\N	2027-01-28 09:37:54.050766+00	2026-12-29 11:37:53.988522+00	2026-12-29 11:37:54.059125+00	\N
res-1a2c197b245a10e4f30f830	ada	Purchased	\N	["res-1a2c197b2451e507d82eaf6","res-1a2c197b245ec21484e8760","res-1a2c197b2455e9c67d79064"]	\N	\N	[0, 0, 0, 0, 0, 0]	300	t	2592000	t	\N	\N	\N				[3000, 8589934592, 15, 0, 0, 0]	\N	0.255137	2027-01-28 11:37:54.037027+00	\N	\N	\N	0	\N	\N	\N	\N	\N	\N	2026-12-29 11:37:53.988522+00	2026-12-29 11:37:54.088224+00	\N
res-1a2c197b2b9b809ddb563d1	bob	Purchased	\N	\N	\N	\N	[1000, 0, 0, 0, 0, 0]	300	t	2592000	t	\N	\N	\N	local.pool	pool	hold-1a2c197b2b9b6648bb9b97f	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"0.10","currency":"EUR","period":"hour"}	0.10	2027-01-28 11:37:54.104249+00	con-1a2c197b2b9f9f56d537b1e	\N	\N	0	\N	\N	\N	\N	\N	2027-01-28 09:37:54.104249+00	2026-12-29 11:37:54.104249+00	2026-12-29 11:37:54.104249+00	\N
res-1a2c197b37628a9235aa847	ada	Purchased	\N	\N	\N	\N	[3000, 0, 0, 0, 0, 0]	300	t	2592000	t	\N	\N	\N	local.shrunk	shrunk	hold-1a2c197b376f67218553b46	[3000, 25769803776, 82, 0, 0, 0]	\N	\N	2027-01-28 11:37:54.294513+00	con-1a2c197b3760e4fc9068b2d	\N	\N	0	\N	\N	\N	\N	\N	2027-01-28 09:37:54.294513+00	2026-12-29 11:37:54.294513+00	2026-12-29 11:37:54.294513+00	\N
res-1a2c197b38048dc39e5d870	ada	Purchased	\N	\N	\N	\N	[3000, 0, 0, 0, 0, 0]	300	t	2592000	t	\N	\N	\N	local.withdrawn	withdrawn	hold-1a2c197b380166eacb53752	[3000, 25769803776, 82, 0, 0, 0]	\N	\N	2027-01-28 11:37:54.303979+00	con-1a2c197b38045e4535814c4	\N	\N	0	\N	\N	\N	\N	\N	2027-01-28 09:37:54.303979+00	2026-12-29 11:37:54.303979+00	2026-12-29 11:37:54.303979+00	\N
res-1a2c197b38a04f72a55579a	ada	Purchased	\N	\N	\N	\N	[3000, 0, 0, 0, 0, 0]	300	t	2592000	t	\N	\N	\N	seller.shrunk	shrunk	hold-1a2c197b38a39114fbbc21d	[3000, 25769803776, 82, 0, 0, 0]	\N	\N	2027-01-28 11:37:54.341574+00	con-1a2c197b3959dceb5dbc049	tx-f4be19152d46ac1ccec30c33258953ca	\N	0	27de9f6023a2897d	\N	\N	{"cpu":"64"}	\N	2027-01-28 09:37:54.341574+00	2026-12-29 11:37:54.31423+00	2026-12-29 11:37:54.348536+00	\N
res-1a2c197b3b3ae13dc53879b	ada	Purchased	\N	\N	\N	\N	[3000, 0, 0, 0, 0, 0]	300	t	2592000	f	\N	\N	\N	seller.repriced	repriced	hold-1a2c197b3b3cbac3d08de60	[3000, 25769803776, 82, 0, 0, 0]	{"amount":"1.50","currency":"EUR","period":"hour"}	1.50	2027-01-29 11:37:54.378241+00	con-1a2c197b3bbdd1bc07183c4	tx-85012a84673446a36b8510180277a870	\N	0	655b5dc213c0feb1	\N	\N	{"cpu":"64"}	\N	2027-01-29 11:37:54.378241+00	2026-12-29 11:37:54.35524+00	2026-12-29 11:37:54.461089+00	\N
res-1a2c197b5e332fbd594daf4	ada	Held	\N	\N	\N	dis-1a2c197b52dc7090532ad02	[1000, 0, 0, 0, 0, 0]	3600	f	2592000	t	\N	\N	\N	seller.spot	spot	hold-1a2c197b66736dcaef13965	[1000, 17179869184, 55, 0, 0, 0]	{"amount":"0.02","currency":"EUR","period":"hour"}	0.02	2026-12-29 12:37:55.071215+00	\N	tx-578115197b8a59f4f5dc3c98eb145b00	\N	0	65b861a736cdd775	\N	["offline","seller.deleted","seller.full cpu 1, memory 16Gi, pods 55"]	{"cpu":"64"}	\N	2026-12-29 12:37:55.071215+00	2026-12-29 11:37:54.914907+00	2026-12-29 11:37:55.071215+00	\N
res-1a2c197b6902f5a8da955a2	ada	Purchased	\N	\N	\N	\N	[2000, 4294967296, 5, 0, 0, 0]	300	t	2592000	t	\N	\N	\N	seller.pool	pool	hold-1a2c197b690417c0a9b204b	[2000, 4294967296, 5, 0, 0, 0]	{"amount":"0.20","currency":"EUR","period":"hour"}	0.20	2027-01-28 11:37:55.115712+00	con-1a2c197b699097c340da9fa	tx-b84b4c398953fe42c271d623a539bc21	\N	0	9860619022bc158b	\N	\N	{"cpu":"64"}	\N	2027-01-28 09:37:55.115712+00	2026-12-29 11:37:55.088106+00	2026-12-29 11:37:55.121024+00	\N
res-1a2c197bca13991769e3ddd	ada	Pending	\N	\N	\N	\N	[1000, 0, 0, 0, 0, 0]	300	t	2592000	t	\N	\N	\N	seller.pool	pool	hold-1a2c197bca24ef288f8f382	[1000, 4294967296, 3, 0, 0, 0]	{"amount":"0.10","currency":"EUR","period":"hour"}	0.10	\N	\N	tx-15752d69576e9fa9a97b245a0f3a5efa	purchase	1	17f268387c364bd4	\N	\N	{"cpu":"64"}	{"code":"peer-unreachable","detail":"The outcome of the purchase at seller is unknown: the connection was lost before the answer. It is asked again.","peer":"seller"}	2026-12-29 11:37:56.922889+00	2026-12-29 11:37:56.641597+00	2026-12-29 11:37:56.658044+00	\N
res-1a2c197bc1b4c63b1d24216	ada	Purchased	\N	\N	\N	\N	[1000, 0, 0, 0, 0, 0]	300	t	2592000	t	\N	\N	\N	seller.far	far	hold-1a2c197bc1be80d51c6075e	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	0.055137	2027-01-28 11:37:56.537544+00	con-1a2c197bc20706518a51508	tx-f636f529342a0c2c34c48702f926c8da	renew	1	57ce0dc80bc27233	{"expirationTime":"2027-01-29T11:37:56.537544Z","maxPrice":{"amount":"1.00","currency":"USD","period":"hour"}}	\N	{"cpu":"64"}	{"code":"peer-unreachable","detail":"The outcome of the renew at seller is unknown: the connection was lost before the answer. It is asked again.","peer":"seller"}	2026-12-29 11:37:56.871973+00	2026-12-29 11:37:56.507245+00	2026-12-29 11:37:56.615356+00	\N
res-1a2c197bc5b59f2ec9a56de	ada	Released	\N	\N	\N	\N	[1000, 0, 0, 0, 0, 0]	300	t	2592000	t	\N	\N	\N	seller.far	far	hold-1a2c197bc5c6e52c077138f	[1000, 2147483648, 6, 0, 0, 0]	{"amount":"43.75","currency":"USD","period":"month"}	0.055137	2027-01-28 11:37:56.602603+00	con-1a2c197bc6e6ef5c7cd32de	tx-fe6a5da1a40ba59727e35bf874463aab	release	1	329f9c98a4f85c97	\N	\N	{"cpu":"64"}	{"code":"peer-unreachable","detail":"The outcome of the release at seller is unknown: the connection was lost before the answer. It is asked again.","peer":"seller"}	2026-12-29 11:37:56.886289+00	2026-12-29 11:37:56.569527+00	2026-12-29 11:37:56.628365+00	2026-12-29 11:37:56.628365+00
res-1a2c197bcc822e572790594	ada	Pending	\N	\N	\N	\N	[1000, 0, 0, 0, 0, 0]	3600	t	2592000	t	\N	\N	\N	seller.pool	pool	hold-1a2c197bcc812838a84620f	[1000, 4294967296, 3, 0, 0, 0]	{"amount":"0.10","currency":"EUR","period":"hour"}	0.10	\N	\N	\N	reserve	1	7db21c8eec2dbafa	\N	\N	{"cpu":"64"}	{"code":"peer-unreachable","detail":"The outcome of the reserve at seller is unknown: the connection was lost before the answer. It is asked again.","peer":"seller"}	2026-12-29 11:37:56.945917+00	2026-12-29 11:37:56.679759+00	2026-12-29 11:37:56.679759+00	\N
\.
COPY public.sales (id, owner, buyer, candidate, flavor, price, duration_seconds, sealed_configuration, contract, created_at) FROM stdin;
\.
COPY public.sessions (id, token_hash, is_link, expires_at) FROM stdin;
\.
COPY public.solvers (id, owner, origin, terms, sealed_configuration, phase, reason, message, discovery, claim, reservation, reservation_phase, contract, allocation, allocation_phase, queued_at, wait_until, refusals, retry_at, created_at, updated_at, ended_at) FROM stdin;
\.
COPY public.tokens (id, hash, role, node_id, limits, created_at) FROM stdin;
ada	8f86805988dd41e741ebae004f70866dad844d1d43c7e418666368de19de6b8c	user	\N	{"cpu":"64"}	2026-12-29 11:37:53.537235+00
\.
SELECT pg_catalog.setval('public.events_id_seq', 119, true);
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
