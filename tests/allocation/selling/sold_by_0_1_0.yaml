# The objects of a slice as release 0.1.0 applied them, less some labels and limits. NAME is the namespace.
apiVersion: v1
kind: Namespace
metadata:
  name: NAME
  labels:
    app.kubernetes.io/managed-by: broker
    broker.fluidos.eu/sold: slice
    pod-security.kubernetes.io/enforce: baseline
  annotations:
    broker.fluidos.eu/flavor: pool
    scheduler.alpha.kubernetes.io/node-selector: kubernetes.io/hostname=node-7
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: broker-contract}
spec:
  hard: {requests.cpu: "2", limits.cpu: "2", requests.memory: 4Gi, limits.memory: 4Gi, pods: "5",
         requests.ephemeral-storage: "0", limits.ephemeral-storage: "0", requests.storage: 5Gi,
         services: "100", configmaps: "100", secrets: "100"}
---
apiVersion: v1
kind: LimitRange
metadata: {name: broker-contract}
spec:
  limits: [{type: Container, default: {cpu: 400m, memory: 800Mi}}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: broker-contract}
spec: {podSelector: {}, policyTypes: [Ingress], ingress: [{from: [{podSelector: {}}]}]}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: broker-tenant}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: broker-tenant}
subjects: [{kind: ServiceAccount, name: broker-tenant, namespace: NAME}]
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: broker-slice-tenant}
