# docs/deployment.md has the steps. The release's namespace is the broker's own, BROKER_NAMESPACE.

image:
  # Required. Build it from the Dockerfile, and push it to where the cluster can pull it.
  repository: ""
  # The chart's appVersion if empty. It may end in @sha256:DIGEST.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

# Keys of Secrets in the release's namespace. The chart makes none.
secrets:
  # postgresql://USER:PASSWORD@HOST/NAME
  databaseUrl: {name: broker, key: database-url}
  # Back it up with the database, which cannot be opened without it.
  secretKey: {name: broker, key: secret-key}
  adminToken: {name: broker, key: admin-token}
  # It opens /metrics, and may be missing unless monitoring.podMonitor.enabled.
  metricsToken: {name: broker, key: metrics-token}

# The variables of docs/settings.md, as in BROKER_NODE_ID: milan. All pods get the same.
settings: {}

# As in Bundles: true. It sets BROKER_FEATURE_GATES and the gates' admission policies.
featureGates: {}

api:
  replicas: 2
  # Processes in each pod.
  workers: 1
  resources:
    requests: {cpu: 100m, memory: 192Mi}
  service:
    type: ClusterIP
    port: 8080
    annotations: {}
  tls:
    # A Secret of type kubernetes.io/tls. With one, the pods speak only HTTPS.
    secretName: ""
  ingress:
    enabled: false
    host: ""
    className: ""
    # The certificate of that host, for the ingress controller.
    tlsSecretName: ""
    annotations: {}

operator:
  # Without it, the release needs no CRDs and has no rights in the cluster.
  enabled: true
  # It serves these and the release's own. With none, it serves all.
  namespaces: []
  resources:
    requests: {cpu: 100m, memory: 192Mi}

# The Job that runs `broker db upgrade` before each install and upgrade.
migration:
  retries: 2
  deadlineSeconds: 240
  resources:
    requests: {cpu: 100m, memory: 128Mi}

rbac:
  # If false, apply the output of `broker crds rbac`, and the operator runs as its account broker-operator.
  create: true

admissionPolicies:
  # If false, run `broker crds install` with the same BROKER_FEATURE_GATES after each change of a gate.
  create: true

# For the Prometheus Operator, whose CRDs must be there.
monitoring:
  # Those by which your Prometheus selects monitors and rules.
  labels: {}
  podMonitor:
    enabled: false
    interval: 30s
    # With api.tls. By default the certificate is checked for the public host, against the system's CAs.
    tlsConfig: {}
  alerts:
    enabled: false

# For the pods of the API, the operator and the migration alike.
pods:
  # "::" in a cluster that has only IPv6.
  listenAddress: 0.0.0.0
  # Set the three ids to null where the cluster assigns them.
  securityContext:
    runAsNonRoot: true
    runAsUser: 10001
    runAsGroup: 10001
    fsGroup: 10001
    seccompProfile: {type: RuntimeDefault}
  labels: {}
  annotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  # For such things as the database's CA, or the file of BROKER_CLUSTER_CA_FILE.
  env: []
  volumes: []
  volumeMounts: []
