# Generated from the operator's models by `make crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: flavors.nodecore.fluidos.eu
spec:
  group: nodecore.fluidos.eu
  scope: Namespaced
  names:
    kind: Flavor
    plural: flavors
    singular: flavor
    shortNames:
    - fl
    categories:
    - broker
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Arch
      jsonPath: .spec.flavorType.typeData.characteristics.architecture
      type: string
    - name: CPU
      jsonPath: .spec.flavorType.typeData.characteristics.cpu
      type: string
    - name: Free CPU
      jsonPath: .status.free.cpu
      type: string
    - name: Memory
      jsonPath: .spec.flavorType.typeData.characteristics.memory
      type: string
    - name: Free memory
      jsonPath: .status.free.memory
      type: string
    - name: Price
      jsonPath: .spec.price.amount
      type: string
    - name: Ready
      jsonPath: .status.conditions[?(@.type=="Ready")].status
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
        description: Flavor is capacity that this broker offers. It takes effect only in the broker's own namespace.
          Deleting it stops sales and flags its contracts. Labelled Nodes are offered without a Flavor.
        required:
        - spec
        properties:
          apiVersion:
            type: string
            description: apiVersion is nodecore.fluidos.eu/v1alpha1.
          kind:
            type: string
            description: kind is Flavor.
          metadata:
            type: object
          spec:
            description: spec describes the Flavor.
            required:
            - flavorType
            type: object
            properties:
              flavorType:
                required:
                - typeIdentifier
                - typeData
                type: object
                description: What is offered.
                properties:
                  typeIdentifier:
                    description: Only K8Slice. A Service comes from a ServiceBlueprint, and VM and Sensor are not
                      supported.
                    type: string
                    enum:
                    - K8Slice
                  typeData:
                    required:
                    - characteristics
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
                        description: The size of the flavor.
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
                                default: ''
                                description: The product name, such as NVIDIA-L4.
                                maxLength: 253
                                type: string
                              cores:
                                default: 0
                                description: The number of whole GPUs.
                                x-kubernetes-int-or-string: true
                                maxLength: 64
                                pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                minimum: 0
                              memory:
                                default: 0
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
                                default: 0
                                description: Emitted in making the hardware.
                                maximum: 1000000000000
                                minimum: 0
                                type: integer
                              operational:
                                default: []
                                description: Forecast intensities of running it. `sort=carbon` ranks by their mean.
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
              availability:
                default: true
                description: False stops new claims and leaves the standing ones alone.
                type: boolean
              price:
                description: The price of all of it. A slice costs its largest share of that.
                type: object
                properties:
                  amount:
                    default: ''
                    description: For the whole flavor, such as "3.20". Empty means unknown, which is not free.
                    x-kubernetes-int-or-string: true
                    maxLength: 253
                  currency:
                    default: ''
                    description: A three-letter code such as EUR.
                    maxLength: 253
                    pattern: ^([A-Za-z]{3})?$
                    type: string
                  period:
                    default: ''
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
              candidate:
                type: string
                description: candidate is the flavor's name as a PeeringCandidate of this broker.
              free:
                type: object
                description: free is the capacity that is neither held nor sold.
                additionalProperties:
                  x-kubernetes-int-or-string: true
              creationTime:
                type: string
                description: creationTime is when the Flavor was created.
              lastUpdateTime:
                type: string
                description: lastUpdateTime is when the offer last changed.
              expirationTime:
                type: string
                description: expirationTime is never set, because a flavor is offered until it is deleted.
