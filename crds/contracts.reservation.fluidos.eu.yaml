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
        description: Contract records what a Reservation has purchased. Only the operator writes it. To end the
          contract, delete its Reservation.
        required:
        - spec
        properties:
          apiVersion:
            type: string
            description: apiVersion is reservation.fluidos.eu/v1alpha1.
          kind:
            type: string
            description: kind is Contract.
          metadata:
            type: object
          spec:
            description: spec describes the Contract.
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
                description: flavor is the flavor as it was at the time of the purchase.
                properties:
                  metadata:
                    required:
                    - name
                    type: object
                    description: metadata holds the flavor's name.
                    properties:
                      name:
                        description: name is the flavor's name at the seller.
                        type: string
                  spec:
                    required:
                    - flavorType
                    type: object
                    description: spec has the fields of a Flavor's spec.
                    properties:
                      flavorType:
                        required:
                        - typeIdentifier
                        - typeData
                        type: object
                        description: flavorType describes what is offered.
                        properties:
                          typeIdentifier:
                            description: typeIdentifier is K8Slice or Service.
                            enum:
                            - K8Slice
                            - Service
                            type: string
                          typeData:
                            type: object
                            description: typeData describes the K8Slice or the Service.
                            properties:
                              characteristics:
                                required:
                                - architecture
                                - cpu
                                - memory
                                - pods
                                type: object
                                description: 'characteristics describes a K8Slice: its free capacity in a PeeringCandidate,
                                  and its whole capacity in a Contract.'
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
                                description: name is the name of a Service.
                              description:
                                type: string
                                description: description explains what a Service is.
                              category:
                                type: string
                                description: category is the category of a Service.
                              tags:
                                type: array
                                description: tags are the tags of a Service.
                                items:
                                  type: string
                              hostingPolicies:
                                type: array
                                description: hostingPolicies lists where a Service can run.
                                items:
                                  type: string
                              configurationTemplate:
                                type: object
                                description: configurationTemplate is the JSON Schema of the configurationData that
                                  a Reservation gives to a Service.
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
                description: transactionID is the seller's id of the hold.
                type: string
              configuration:
                required:
                - data
                type: object
                x-kubernetes-validations:
                - message: a K8Slice takes amounts, and a Service takes configurationData
                  rule: 'self.type == ''Service'' ? !has(self.data.cpu) && !has(self.data.memory) && !has(self.data.pods)
                    && !has(self.data.storage) && !has(self.data.gpu) : !has(self.data.configurationData) && !has(self.data.hostingPolicy)'
                description: configuration describes what was purchased.
                properties:
                  type:
                    description: type is K8Slice or Service, and must be the candidate's type. Defaults to K8Slice.
                    enum:
                    - K8Slice
                    - Service
                    type: string
                  data:
                    type: object
                    description: data holds the amounts of a K8Slice, or the input of a Service.
                    properties:
                      cpu:
                        description: cpu is the number of CPUs, such as 4 or 500m. If unset, it is proportional
                          to the other amounts.
                        x-kubernetes-int-or-string: true
                        maxLength: 64
                        pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                        minimum: 0
                      memory:
                        description: memory is the amount of memory, such as 8Gi. If unset, it is proportional to
                          the other amounts.
                        x-kubernetes-int-or-string: true
                        maxLength: 64
                        pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                        minimum: 0
                      pods:
                        description: pods is the number of pods. If unset, it is proportional to the other amounts.
                        x-kubernetes-int-or-string: true
                        maxLength: 64
                        pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                        minimum: 0
                      storage:
                        description: storage is the amount of storage. If unset, the slice has none.
                        x-kubernetes-int-or-string: true
                        maxLength: 64
                        pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                        minimum: 0
                      gpu:
                        required:
                        - cores
                        type: object
                        description: gpu describes the slice's GPUs. If unset, the slice has none.
                        properties:
                          cores:
                            description: cores is the number of whole GPUs.
                            x-kubernetes-int-or-string: true
                            maxLength: 64
                            pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                            minimum: 0
                          model:
                            maxLength: 253
                            type: string
                            description: model is ignored, because a flavor has only one GPU model. Select the model
                              with a Discovery's gpuModelFilter.
                          memory:
                            description: memory is ignored.
                            x-kubernetes-int-or-string: true
                            maxLength: 64
                            pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                            minimum: 0
                      hostingPolicy:
                        type: string
                        description: hostingPolicy is where a Service runs. Only Provider is supported.
                        enum:
                        - Provider
                      configurationData:
                        type: object
                        description: configurationData is the input of a Service, as described by the candidate's
                          configurationTemplate.
                        x-kubernetes-preserve-unknown-fields: true
              buyer:
                description: buyer identifies this broker.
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
                description: buyerClusterID is this broker's node id.
                type: string
              seller:
                description: seller identifies the broker that sold the capacity.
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
                description: expirationTime is when the contract ends unless it is renewed. It is unset if the contract
                  has no end.
              peeringTargetCredentials:
                required:
                - clusterID
                type: object
                description: 'peeringTargetCredentials identifies the cluster that has the capacity. It never contains
                  a kubeconfig: an Allocation delivers that in a Secret.'
                properties:
                  clusterID:
                    description: clusterID is the seller's node id.
                    type: string
          status:
            description: status is the observed state, which the operator writes from the broker's database.
            type: object
            properties:
              conditions:
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
                description: conditions are the latest observations of the object's state. Wait for them with `kubectl
                  wait --for=condition=Ready`.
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
                      description: type is Ready, Honoured or WorkloadReady. Honoured is present, and False, while
                        the spec sets a field that is ignored. WorkloadReady reports on the pods of a Service.
                      type: string
                    status:
                      description: status is True, False or Unknown.
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                      type: string
                    reason:
                      description: reason is a stable CamelCase identifier of the cause, for use by programs.
                      type: string
                    message:
                      description: message explains the condition, and what to do about it, for people.
                      type: string
                    lastTransitionTime:
                      description: lastTransitionTime is when the status last changed.
                      format: date-time
                      type: string
                    observedGeneration:
                      type: integer
                      description: observedGeneration is the metadata.generation that the condition describes.
              observedGeneration:
                type: integer
                description: observedGeneration is the metadata.generation that this status describes.
              phase:
                required:
                - phase
                type: object
                description: phase summarises the object's progress in the terms that FLUIDOS uses.
                properties:
                  phase:
                    description: phase is Idle, Running, Solved, Failed or Timed Out.
                    enum:
                    - Idle
                    - Running
                    - Solved
                    - Failed
                    - Timed Out
                    type: string
                  message:
                    type: string
                    description: message explains the phase, and what to do about it, for people.
                  startTime:
                    type: string
                    description: startTime is when the object was created.
                  lastChangeTime:
                    type: string
                    description: lastChangeTime is when the phase or the message last changed.
                  endTime:
                    type: string
                    description: endTime is when the final phase last changed. It is unset while the phase is Idle
                      or Running.
              costPerHour:
                type: string
                description: costPerHour is the cost in the broker's currency, or `unknown`.
