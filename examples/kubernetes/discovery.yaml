# Who has 4 CPUs and 8Gi to spare?
apiVersion: advertisement.fluidos.eu/v1alpha1
kind: Discovery
metadata:
  name: web
spec:
  selector:
    filters:
      cpuFilter: {name: Range, data: {min: 4}}
      memoryFilter: {name: Range, data: {min: 8Gi}}
