# Generated from the operator's models by `make crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: peeringcandidates.advertisement.fluidos.eu
spec:
  group: advertisement.fluidos.eu
  scope: Namespaced
  names:
    kind: PeeringCandidate
    plural: peeringcandidates
    singular: peeringcandidate
    shortNames:
    - pcand
    categories:
    - broker
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Rank
      jsonPath: .status.rank
      type: integer
    - name: Available
      jsonPath: .spec.available
      type: boolean
    - name: Arch
      jsonPath: .spec.flavor.spec.flavorType.typeData.characteristics.architecture
      type: string
    - name: CPU
      jsonPath: .status.free.cpu
      type: string
    - name: Memory
      jsonPath: .status.free.memory
      type: string
    - name: GPU
      jsonPath: .status.free.gpu
      type: string
    - name: Cost/h
      jsonPath: .status.costPerHour
      type: string
    - name: Country
      jsonPath: .spec.flavor.spec.location.country
      type: string
    - name: GPU model
      jsonPath: .spec.flavor.spec.flavorType.typeData.characteristics.gpu.model
      type: string
      priority: 1
    - name: Solver
      jsonPath: .spec.solverID
      type: string
      priority: 1
    - name: Age
      jsonPath: .metadata.creationTimestamp
      type: date
    schema:
      openAPIV3Schema:
        type: object
        description: PeeringCandidate is a flavor that a Discovery in this namespace has found. Name it in a Reservation
          to claim it. Only the operator writes it.
        required:
        - spec
        properties:
          apiVersion:
            type: string
            description: apiVersion is advertisement.fluidos.eu/v1alpha1.
          kind:
            type: string
            description: kind is PeeringCandidate.
          metadata:
            type: object
          spec:
            description: spec describes the PeeringCandidate.
            required:
            - flavor
            - available
            type: object
            properties:
              flavor:
                required:
                - metadata
                - spec
                type: object
                description: flavor is the offered flavor. Its characteristics show the capacity that is free.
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
              available:
                description: available is true if any of the flavor can be reserved now.
                type: boolean
              solverID:
                maxLength: 253
                type: string
                description: solverID identifies the solver that made the latest successful claim that has not ended.
                  It is informational and grants no ownership.
              interestedSolverIDs:
                type: array
                description: interestedSolverIDs identifies the solvers whose discoveries found this candidate.
                items:
                  type: string
          status:
            description: status is the observed state. The rank and cost come from the newest Discovery that lists
              the candidate.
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
              peer:
                type: string
                description: peer is the name of the seller. `local` is this broker.
              rank:
                type: integer
                description: rank is the candidate's position in the Discovery's list. 1 is the best.
              free:
                type: object
                description: free is the capacity that is neither held nor sold.
                additionalProperties:
                  x-kubernetes-int-or-string: true
              slice:
                type: object
                description: slice is the amount that the Discovery's selector would reserve of this flavor.
                additionalProperties:
                  x-kubernetes-int-or-string: true
              costPerHour:
                type: string
                description: costPerHour is the cost of the slice in the broker's currency, or `unknown`.
              creationTime:
                type: string
                description: creationTime is when the Discovery was created.
              lastUpdateTime:
                type: string
                description: lastUpdateTime is when the seller last changed the offer.
              discovery:
                type: string
                description: discovery is the id of the Discovery that the rank and cost come from.
