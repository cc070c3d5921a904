# Hold that much of the candidate of your choice. Set purchase: true to keep it.
apiVersion: reservation.fluidos.eu/v1alpha1
kind: Reservation
metadata:
  name: web
spec:
  peeringCandidate:
    name: milan.general
  configuration:
    data: {cpu: 4, memory: 8Gi}
