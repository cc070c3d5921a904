# Find flavors that have at least 4 CPUs and 8Gi of memory free.
apiVersion: advertisement.fluidos.eu/v1alpha1
kind: Discovery
metadata:
  name: web
spec:
  selector:
    filters:
      cpuFilter: {name: Range, data: {min: 4}}
      memoryFilter: {name: Range, data: {min: 8Gi}}
