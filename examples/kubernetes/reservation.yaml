# Hold 4 CPUs and 8Gi of memory on one candidate. Set purchase: true to turn the hold into a contract.
apiVersion: reservation.fluidos.eu/v1alpha1
kind: Reservation
metadata:
  name: web
spec:
  peeringCandidate:
    name: milan.general
  configuration:
    data: {cpu: 4, memory: 8Gi}
