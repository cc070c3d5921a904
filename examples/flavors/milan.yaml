# Flavor manifests. Offer them with: broker flavors import milan.yaml
apiVersion: nodecore.fluidos.eu/v1alpha1
kind: Flavor
metadata:
  name: general
spec:
  flavorType:
    typeIdentifier: K8Slice
    typeData:
      characteristics:
        architecture: amd64
        cpu: "32"
        memory: 128Gi
        pods: 110
  price: {amount: "1.28", currency: EUR, period: hour}
  location: {country: "IT", city: Milan}
---
apiVersion: nodecore.fluidos.eu/v1alpha1
kind: Flavor
metadata:
  name: gpu-l4
spec:
  flavorType:
    typeIdentifier: K8Slice
    typeData:
      characteristics:
        architecture: amd64
        cpu: "64"
        memory: 256Gi
        pods: 110
        storage: 1Ti
        gpu: {model: NVIDIA-L4, cores: 4}
      policies:
        partitionability: {cpuMin: "1", cpuStep: 500m}
  price: {amount: "3.20", currency: EUR, period: hour}
  location: {country: "IT", city: Milan}
---
apiVersion: nodecore.fluidos.eu/v1alpha1
kind: Flavor
metadata:
  name: edge
spec:
  flavorType:
    typeIdentifier: K8Slice
    typeData:
      characteristics:
        architecture: arm64
        cpu: "2"
        memory: 4Gi
        pods: 110
  price: {amount: "25", currency: EUR, period: month}
  location: {country: "IT", city: Bergamo}
