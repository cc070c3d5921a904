# Generated from the operator's models by `make crds`. Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: broker-operator
  namespace: fluidos
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: broker-operator-fluidos
rules:
- apiGroups:
  - apiextensions.k8s.io
  resources:
  - customresourcedefinitions
  verbs:
  - get
  resourceNames:
  - discoveries.advertisement.fluidos.eu
  - peeringcandidates.advertisement.fluidos.eu
  - reservations.reservation.fluidos.eu
  - transactions.reservation.fluidos.eu
  - contracts.reservation.fluidos.eu
  - flavors.nodecore.fluidos.eu
  - knownclusters.network.fluidos.eu
- apiGroups:
  - ''
  resources:
  - events
  verbs:
  - create
- apiGroups:
  - advertisement.fluidos.eu
  resources:
  - discoveries
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - advertisement.fluidos.eu
  resources:
  - discoveries/status
  verbs:
  - patch
- apiGroups:
  - advertisement.fluidos.eu
  resources:
  - peeringcandidates
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - advertisement.fluidos.eu
  resources:
  - peeringcandidates/status
  verbs:
  - patch
- apiGroups:
  - reservation.fluidos.eu
  resources:
  - reservations
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - reservation.fluidos.eu
  resources:
  - reservations/status
  verbs:
  - patch
- apiGroups:
  - reservation.fluidos.eu
  resources:
  - transactions
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - reservation.fluidos.eu
  resources:
  - transactions/status
  verbs:
  - patch
- apiGroups:
  - reservation.fluidos.eu
  resources:
  - contracts
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - reservation.fluidos.eu
  resources:
  - contracts/status
  verbs:
  - patch
- apiGroups:
  - nodecore.fluidos.eu
  resources:
  - flavors
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - nodecore.fluidos.eu
  resources:
  - flavors/status
  verbs:
  - patch
- apiGroups:
  - network.fluidos.eu
  resources:
  - knownclusters
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - network.fluidos.eu
  resources:
  - knownclusters/status
  verbs:
  - patch
- apiGroups:
  - ''
  resources:
  - nodes
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ''
  resources:
  - pods
  verbs:
  - list
  - watch
- apiGroups:
  - ''
  resources:
  - namespaces
  verbs:
  - list
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: broker-operator-fluidos
subjects:
- kind: ServiceAccount
  name: broker-operator
  namespace: fluidos
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: broker-operator-fluidos
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: broker-operator-fluidos
  namespace: fluidos
rules:
- apiGroups:
  - ''
  resources:
  - secrets
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: broker-operator-fluidos
  namespace: fluidos
subjects:
- kind: ServiceAccount
  name: broker-operator
  namespace: fluidos
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: broker-operator-fluidos
