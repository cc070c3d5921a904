# Generated from the operator's models by `make crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: contracts.reservation.fluidos.eu
spec:
  group: reservation.fluidos.eu
  scope: Namespaced
  names:
    kind: Contract
    plural: contracts
    singular: contract
    shortNames:
    - contr
    categories:
    - broker
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Seller
      jsonPath: .spec.seller.nodeID
      type: string
    - name: Flavor
      jsonPath: .spec.flavor.metadata.name
      type: string
    - name: CPU
      jsonPath: .spec.configuration.data.cpu
      type: string
    - name: Memory
      jsonPath: .spec.configuration.data.memory
      type: string
    - name: Cost/h
      jsonPath: .status.costPerHour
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
        description: What a Reservation has purchased. Only the operator writes it. To end it, delete its Reservation.
        required:
        - spec
        properties:
          apiVersion:
            type: string
            description: reservation.fluidos.eu/v1alpha1
          kind:
            type: string
            description: Contract
          metadata:
            type: object
          spec:
            description: What the Contract is.
            required:
            - flavor
            - transactionID
            - configuration
            - buyer
            - buyerClusterID
            - seller
            - peeringTargetCredentials
            type: object
            properties:
              flavor:
                required:
                - metadata
                - spec
                type: object
                description: The flavor as it was at the purchase.
                properties:
                  metadata:
                    required:
                    - name
                    type: object
                    description: Its name.
                    properties:
                      name:
                        description: The flavor's name at its seller.
                        type: string
                  spec:
                    required:
                    - flavorType
                    type: object
                    description: As in a Flavor.
                    properties:
                      flavorType:
                        required:
                        - typeIdentifier
                        - typeData
                        type: object
                        description: What is offered.
                        properties:
                          typeIdentifier:
                            description: K8Slice or Service.
                            enum:
                            - K8Slice
                            - Service
                            type: string
                          typeData:
                            type: object
                            description: The flavor itself.
                            properties:
                              characteristics:
                                required:
                                - architecture
                                - cpu
                                - memory
                                - pods
                                type: object
                                description: 'For a K8Slice: in a PeeringCandidate what is free, and in a Contract
                                  the whole flavor.'
                                properties:
                                  architecture:
                                    description: The CPU architecture, such as amd64 or arm64.
                                    maxLength: 253
                                    type: string
                                  cpu:
                                    description: CPUs, as a quantity.
                                    x-kubernetes-int-or-string: true
                                    maxLength: 64
                                    pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                    minimum: 0
                                  memory:
                                    description: Memory, as a quantity.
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
                                    description: Storage, as a quantity.
                                    x-kubernetes-int-or-string: true
                                    maxLength: 64
                                    pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                    minimum: 0
                                  gpu:
                                    type: object
                                    description: GPUs, which a slice gets only when it names them.
                                    properties:
                                      model:
                                        description: The product name, such as NVIDIA-L4.
                                        maxLength: 253
                                        type: string
                                      cores:
                                        description: The number of whole GPUs.
                                        x-kubernetes-int-or-string: true
                                        maxLength: 64
                                        pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                        minimum: 0
                                      memory:
                                        description: Of each GPU. For information only.
                                        x-kubernetes-int-or-string: true
                                        maxLength: 64
                                        pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                        minimum: 0
                              policies:
                                type: object
                                description: Rules for buyers.
                                properties:
                                  partitionability:
                                    description: How the flavor may be sliced.
                                    type: object
                                    properties:
                                      cpuMin:
                                        description: The least CPU in a slice.
                                        x-kubernetes-int-or-string: true
                                        maxLength: 64
                                        pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                        minimum: 0
                                      memoryMin:
                                        description: The least memory in a slice.
                                        x-kubernetes-int-or-string: true
                                        maxLength: 64
                                        pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                        minimum: 0
                                      podsMin:
                                        description: The fewest pods in a slice.
                                        x-kubernetes-int-or-string: true
                                        maxLength: 64
                                        pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                        minimum: 0
                                      gpuMin:
                                        description: The fewest GPUs in a slice that has any.
                                        x-kubernetes-int-or-string: true
                                        maxLength: 64
                                        pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                        minimum: 0
                                      cpuStep:
                                        description: A slice's CPU is a multiple of this.
                                        x-kubernetes-int-or-string: true
                                        maxLength: 64
                                        pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                        minimum: 0
                                      memoryStep:
                                        description: A slice's memory is a multiple of this.
                                        x-kubernetes-int-or-string: true
                                        maxLength: 64
                                        pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                        minimum: 0
                                      podsStep:
                                        description: A slice's pods are a multiple of this.
                                        x-kubernetes-int-or-string: true
                                        maxLength: 64
                                        pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                        minimum: 0
                                      gpuStep:
                                        description: A slice's GPUs are a multiple of this.
                                        x-kubernetes-int-or-string: true
                                        maxLength: 64
                                        pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                        minimum: 0
                              properties:
                                type: object
                                description: What else buyers may choose by.
                                properties:
                                  latency:
                                    maximum: 1000000000000
                                    minimum: 0
                                    type: integer
                                    description: 'In milliseconds, for `sort: latency`.'
                                  securityStandards:
                                    maxItems: 64
                                    type: array
                                    description: Standards that the cluster meets.
                                    items:
                                      maxLength: 253
                                      type: string
                                  carbonFootprint:
                                    type: object
                                    description: 'For `sort: carbon`.'
                                    properties:
                                      embodied:
                                        description: Emitted in making the hardware.
                                        maximum: 1000000000000
                                        minimum: 0
                                        type: integer
                                      operational:
                                        description: Forecast intensities of running it. `sort=carbon` ranks by
                                          their mean.
                                        maxItems: 1000
                                        type: array
                                        items:
                                          maximum: 1000000000000
                                          minimum: 0
                                          type: integer
                                  networkAuthorizations:
                                    type: object
                                    description: Accepted for FLUIDOS' sake, and not enforced.
                                    x-kubernetes-preserve-unknown-fields: true
                                  additionalProperties:
                                    type: object
                                    description: Accepted for FLUIDOS' sake, and not advertised. Use `labels`.
                                    x-kubernetes-preserve-unknown-fields: true
                              name:
                                type: string
                                description: 'For a Service: its name.'
                              description:
                                type: string
                                description: 'For a Service: what it is.'
                              category:
                                type: string
                                description: 'For a Service: its category.'
                              tags:
                                type: array
                                description: 'For a Service: its tags.'
                                items:
                                  type: string
                              hostingPolicies:
                                type: array
                                description: 'For a Service: where it can run.'
                                items:
                                  type: string
                              configurationTemplate:
                                type: object
                                description: 'For a Service: the JSON Schema of a Reservation''s configurationData.'
                                x-kubernetes-preserve-unknown-fields: true
                      availability:
                        description: False stops new claims and leaves the standing ones alone.
                        type: boolean
                      price:
                        description: The price of all of it. A slice costs its largest share of that.
                        type: object
                        properties:
                          amount:
                            description: For the whole flavor, such as "3.20". Empty means unknown, which is not
                              free.
                            x-kubernetes-int-or-string: true
                            maxLength: 253
                          currency:
                            description: A three-letter code such as EUR.
                            maxLength: 253
                            pattern: ^([A-Za-z]{3})?$
                            type: string
                          period:
                            description: hour, day, week, month or year. Empty means hour.
                            maxLength: 253
                            type: string
                      location:
                        type: object
                        description: Where the capacity is.
                        properties:
                          country:
                            maxLength: 253
                            type: string
                            description: What a selector's country is compared with, in any case, such as IT.
                          city:
                            maxLength: 253
                            type: string
                            description: The city's name.
                          latitude:
                            maxLength: 253
                            type: string
                            description: In degrees, as text. For information only.
                          longitude:
                            maxLength: 253
                            type: string
                            description: In degrees, as text. For information only.
                          additionalNotes:
                            maxLength: 2000
                            type: string
                            description: Free text for buyers.
                      labels:
                        maxProperties: 512
                        type: object
                        description: For buyers' selectors.
                        additionalProperties:
                          maxLength: 253
                          type: string
                      nodeName:
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                        description: The Node to which buyers' pods are steered.
                      owner:
                        description: 'Ignored: the owner is this broker.'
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
                      providerID:
                        maxLength: 253
                        type: string
                        description: 'Ignored: the provider is this broker.'
                      networkPropertyType:
                        maxLength: 253
                        type: string
                        description: Ignored.
              transactionID:
                description: The seller's id of the hold.
                type: string
              configuration:
                required:
                - data
                type: object
                x-kubernetes-validations:
                - message: a K8Slice takes amounts, and a Service takes configurationData
                  rule: 'self.type == ''Service'' ? !has(self.data.cpu) && !has(self.data.memory) && !has(self.data.pods)
                    && !has(self.data.storage) && !has(self.data.gpu) : !has(self.data.configurationData) && !has(self.data.hostingPolicy)'
                description: What was bought.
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
              buyerClusterID:
                description: This broker's node id.
                type: string
              seller:
                description: Who sold it.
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
              expirationTime:
                type: string
                description: When it ends unless it is renewed. Left out if it has no end.
              peeringTargetCredentials:
                required:
                - clusterID
                type: object
                description: Where the capacity is.
                properties:
                  clusterID:
                    description: 'The seller''s node id. The kubeconfig is never here: an Allocation delivers it
                      in a Secret.'
                    type: string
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
              costPerHour:
                type: string
                description: In the broker's currency, or `unknown`.
