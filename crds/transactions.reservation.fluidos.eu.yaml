# Generated from the operator's models by `make crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: transactions.reservation.fluidos.eu
spec:
  group: reservation.fluidos.eu
  scope: Namespaced
  names:
    kind: Transaction
    plural: transactions
    singular: transaction
    shortNames:
    - tr
    categories:
    - broker
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Flavor
      jsonPath: .spec.flavorID
      type: string
    - name: CPU
      jsonPath: .spec.configuration.data.cpu
      type: string
    - name: Memory
      jsonPath: .spec.configuration.data.memory
      type: string
    - name: Expires
      jsonPath: .spec.expirationTime
      type: string
    - name: Reason
      jsonPath: .status.conditions[?(@.type=="Ready")].reason
      type: string
    - name: Message
      jsonPath: .status.conditions[?(@.type=="Ready")].message
      type: string
      priority: 1
    - name: Age
      jsonPath: .metadata.creationTimestamp
      type: date
    schema:
      openAPIV3Schema:
        type: object
        description: The hold behind a Reservation. Only the operator writes it, and it goes with its Reservation.
        required:
        - spec
        properties:
          apiVersion:
            type: string
            description: reservation.fluidos.eu/v1alpha1
          kind:
            type: string
            description: Transaction
          metadata:
            type: object
          spec:
            description: What the Transaction is.
            required:
            - flavorID
            - buyer
            - clusterID
            - configuration
            type: object
            properties:
              flavorID:
                description: The flavor's name at its seller.
                type: string
              buyer:
                description: This broker.
                type: object
                properties:
                  domain:
                    maxLength: 253
                    type: string
                    description: Its domain.
                  nodeID:
                    maxLength: 253
                    type: string
                    description: Its node id.
                  ip:
                    maxLength: 253
                    type: string
                    description: 'Its host and port. Never called: only a KnownCluster''s address is.'
                  additionalInformation:
                    type: object
                    description: Accepted for FLUIDOS' sake, and not stored.
                    x-kubernetes-preserve-unknown-fields: true
              clusterID:
                description: This broker's node id.
                type: string
              configuration:
                required:
                - data
                type: object
                x-kubernetes-validations:
                - message: a K8Slice takes amounts, and a Service takes configurationData
                  rule: 'self.type == ''Service'' ? !has(self.data.cpu) && !has(self.data.memory) && !has(self.data.pods)
                    && !has(self.data.storage) && !has(self.data.gpu) : !has(self.data.configurationData) && !has(self.data.hostingPolicy)'
                description: What is held.
                properties:
                  type:
                    description: K8Slice or Service, as the candidate is.
                    enum:
                    - K8Slice
                    - Service
                    type: string
                  data:
                    type: object
                    description: The slice's amounts, or the service's input.
                    properties:
                      cpu:
                        description: CPUs, such as 4 or 500m. CPU, memory and pods that are left out come in proportion.
                        x-kubernetes-int-or-string: true
                        maxLength: 64
                        pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                        minimum: 0
                      memory:
                        description: Memory, such as 8Gi.
                        x-kubernetes-int-or-string: true
                        maxLength: 64
                        pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                        minimum: 0
                      pods:
                        description: The number of pods.
                        x-kubernetes-int-or-string: true
                        maxLength: 64
                        pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                        minimum: 0
                      storage:
                        description: Storage, which a slice has only if it is named.
                        x-kubernetes-int-or-string: true
                        maxLength: 64
                        pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                        minimum: 0
                      gpu:
                        required:
                        - cores
                        type: object
                        description: GPUs, which a slice has only if they are named.
                        properties:
                          cores:
                            description: The number of whole GPUs.
                            x-kubernetes-int-or-string: true
                            maxLength: 64
                            pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                            minimum: 0
                          model:
                            maxLength: 253
                            type: string
                            description: 'Not acted on: a flavor has one model. Choose it with a Discovery''s gpuModelFilter.'
                          memory:
                            description: Not acted on.
                            x-kubernetes-int-or-string: true
                            maxLength: 64
                            pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                            minimum: 0
                      hostingPolicy:
                        type: string
                        description: 'For a Service: where it runs. Only Provider is supported.'
                        enum:
                        - Provider
                      configurationData:
                        type: object
                        description: 'For a Service: its input, as the candidate''s configurationTemplate describes
                          it.'
                        x-kubernetes-preserve-unknown-fields: true
              expirationTime:
                type: string
                description: When the hold ends unless it is purchased.
          status:
            description: Written by the operator, from the database.
            type: object
            properties:
              conditions:
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
                description: '`kubectl wait --for=condition=Ready` waits for these.'
                items:
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                  properties:
                    type:
                      description: Ready; Honoured, False while the spec has a field that is not acted on; WorkloadReady,
                        of a service.
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                      type: string
                    reason:
                      description: One word that programs can rely on.
                      type: string
                    message:
                      description: What happened, and what to do about it.
                      type: string
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    observedGeneration:
                      type: integer
                      description: The generation of the spec that it describes.
              observedGeneration:
                type: integer
                description: The generation of the spec that this status describes.
              phase:
                required:
                - phase
                type: object
                description: How far it has come, in FLUIDOS' words.
                properties:
                  phase:
                    description: Idle, Running, Solved, Failed or Timed Out.
                    enum:
                    - Idle
                    - Running
                    - Solved
                    - Failed
                    - Timed Out
                    type: string
                  message:
                    type: string
                    description: What happened, and what to do about it.
                  startTime:
                    type: string
                    description: When the object was created.
                  lastChangeTime:
                    type: string
                    description: When the phase or the message last changed.
                  endTime:
                    type: string
                    description: When it stopped running.
