# Nodes as `kubectl get nodes -o yaml` prints them. worker-2 has no price, so it ranks last by cost.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker-1
      labels:
        kubernetes.io/arch: amd64
      annotations:
        broker.fluidos.eu/price: 0.48 EUR/hour
    status:
      allocatable: {cpu: "8", memory: 32Gi, pods: "110", ephemeral-storage: 200Gi}
      conditions:
        - {type: Ready, status: "True"}
      nodeInfo: {architecture: amd64}
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker-2
      labels:
        kubernetes.io/arch: amd64
    status:
      allocatable: {cpu: "8", memory: 32Gi, pods: "110", ephemeral-storage: 200Gi}
      conditions:
        - {type: Ready, status: "True"}
      nodeInfo: {architecture: amd64}
