# Generated from the operator's models by `make crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: discoveries.advertisement.fluidos.eu
spec:
  group: advertisement.fluidos.eu
  scope: Namespaced
  names:
    kind: Discovery
    plural: discoveries
    singular: discovery
    shortNames:
    - dis
    categories:
    - broker
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Ready
      jsonPath: .status.conditions[?(@.type=="Ready")].status
      type: string
    - name: Reason
      jsonPath: .status.conditions[?(@.type=="Ready")].reason
      type: string
    - name: Found
      jsonPath: .status.found
      type: integer
    - name: Best
      jsonPath: .status.peeringCandidateList.items[0].metadata.name
      type: string
    - name: Cost/h
      jsonPath: .status.peeringCandidateList.items[0].status.costPerHour
      type: string
    - name: Subscribe
      jsonPath: .spec.subscribe
      type: boolean
      priority: 1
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
        description: Asks all peers what matches a selector, and lists the candidates best first. It holds nothing.
          Read the list with `kubectl get peeringcandidates`, then apply a Reservation.
        properties:
          apiVersion:
            type: string
            description: advertisement.fluidos.eu/v1alpha1
          kind:
            type: string
            description: Discovery
          metadata:
            type: object
          spec:
            description: What to look for. A change runs the discovery again.
            type: object
            properties:
              selector:
                type: object
                description: Left out, it finds every K8Slice that is available.
                properties:
                  flavorType:
                    default: K8Slice
                    description: K8Slice or Service.
                    enum:
                    - K8Slice
                    - Service
                    type: string
                  filters:
                    type: object
                    description: All of them must hold. The quantities together are the slice that is priced and
                      reserved.
                    properties:
                      architectureFilter:
                        required:
                        - name
                        - data
                        type: object
                        description: Such as amd64 or arm64. x86_64 and aarch64 mean the same.
                        properties:
                          name:
                            description: Only Match.
                            type: string
                            enum:
                            - Match
                          data:
                            required:
                            - value
                            type: object
                            description: What to match.
                            properties:
                              value:
                                description: The text to match.
                                maxLength: 253
                                type: string
                      cpuFilter:
                        required:
                        - name
                        - data
                        type: object
                        x-kubernetes-validations:
                        - message: Match takes data.value, and Range takes data.min, data.max or both
                          rule: 'self.name == ''Match'' ? has(self.data.value) && !has(self.data.min) && !has(self.data.max)
                            : !has(self.data.value) && (has(self.data.min) || has(self.data.max))'
                        description: CPUs.
                        properties:
                          name:
                            description: Match or Range.
                            enum:
                            - Match
                            - Range
                            type: string
                          data:
                            type: object
                            description: Quantities such as 4, 500m or 8Gi. Quote one with a decimal point.
                            properties:
                              value:
                                description: 'For Match: the slice has exactly this much, so at least this much
                                  must be free.'
                                x-kubernetes-int-or-string: true
                                maxLength: 64
                                pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                minimum: 0
                              min:
                                description: 'For Range: the slice has this much, so at least this much must be
                                  free.'
                                x-kubernetes-int-or-string: true
                                maxLength: 64
                                pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                minimum: 0
                              max:
                                description: 'For Range: at most this much may be free.'
                                x-kubernetes-int-or-string: true
                                maxLength: 64
                                pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                minimum: 0
                      memoryFilter:
                        required:
                        - name
                        - data
                        type: object
                        x-kubernetes-validations:
                        - message: Match takes data.value, and Range takes data.min, data.max or both
                          rule: 'self.name == ''Match'' ? has(self.data.value) && !has(self.data.min) && !has(self.data.max)
                            : !has(self.data.value) && (has(self.data.min) || has(self.data.max))'
                        description: Memory.
                        properties:
                          name:
                            description: Match or Range.
                            enum:
                            - Match
                            - Range
                            type: string
                          data:
                            type: object
                            description: Quantities such as 4, 500m or 8Gi. Quote one with a decimal point.
                            properties:
                              value:
                                description: 'For Match: the slice has exactly this much, so at least this much
                                  must be free.'
                                x-kubernetes-int-or-string: true
                                maxLength: 64
                                pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                minimum: 0
                              min:
                                description: 'For Range: the slice has this much, so at least this much must be
                                  free.'
                                x-kubernetes-int-or-string: true
                                maxLength: 64
                                pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                minimum: 0
                              max:
                                description: 'For Range: at most this much may be free.'
                                x-kubernetes-int-or-string: true
                                maxLength: 64
                                pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                minimum: 0
                      podsFilter:
                        required:
                        - name
                        - data
                        type: object
                        x-kubernetes-validations:
                        - message: Match takes data.value, and Range takes data.min, data.max or both
                          rule: 'self.name == ''Match'' ? has(self.data.value) && !has(self.data.min) && !has(self.data.max)
                            : !has(self.data.value) && (has(self.data.min) || has(self.data.max))'
                        description: The number of pods.
                        properties:
                          name:
                            description: Match or Range.
                            enum:
                            - Match
                            - Range
                            type: string
                          data:
                            type: object
                            description: Quantities such as 4, 500m or 8Gi. Quote one with a decimal point.
                            properties:
                              value:
                                description: 'For Match: the slice has exactly this much, so at least this much
                                  must be free.'
                                x-kubernetes-int-or-string: true
                                maxLength: 64
                                pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                minimum: 0
                              min:
                                description: 'For Range: the slice has this much, so at least this much must be
                                  free.'
                                x-kubernetes-int-or-string: true
                                maxLength: 64
                                pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                minimum: 0
                              max:
                                description: 'For Range: at most this much may be free.'
                                x-kubernetes-int-or-string: true
                                maxLength: 64
                                pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                minimum: 0
                      storageFilter:
                        required:
                        - name
                        - data
                        type: object
                        x-kubernetes-validations:
                        - message: Match takes data.value, and Range takes data.min, data.max or both
                          rule: 'self.name == ''Match'' ? has(self.data.value) && !has(self.data.min) && !has(self.data.max)
                            : !has(self.data.value) && (has(self.data.min) || has(self.data.max))'
                        description: Storage.
                        properties:
                          name:
                            description: Match or Range.
                            enum:
                            - Match
                            - Range
                            type: string
                          data:
                            type: object
                            description: Quantities such as 4, 500m or 8Gi. Quote one with a decimal point.
                            properties:
                              value:
                                description: 'For Match: the slice has exactly this much, so at least this much
                                  must be free.'
                                x-kubernetes-int-or-string: true
                                maxLength: 64
                                pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                minimum: 0
                              min:
                                description: 'For Range: the slice has this much, so at least this much must be
                                  free.'
                                x-kubernetes-int-or-string: true
                                maxLength: 64
                                pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                minimum: 0
                              max:
                                description: 'For Range: at most this much may be free.'
                                x-kubernetes-int-or-string: true
                                maxLength: 64
                                pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                minimum: 0
                      gpuFilter:
                        required:
                        - name
                        - data
                        type: object
                        x-kubernetes-validations:
                        - message: Match takes data.value, and Range takes data.min, data.max or both
                          rule: 'self.name == ''Match'' ? has(self.data.value) && !has(self.data.min) && !has(self.data.max)
                            : !has(self.data.value) && (has(self.data.min) || has(self.data.max))'
                        description: Whole GPUs.
                        properties:
                          name:
                            description: Match or Range.
                            enum:
                            - Match
                            - Range
                            type: string
                          data:
                            type: object
                            description: Quantities such as 4, 500m or 8Gi. Quote one with a decimal point.
                            properties:
                              value:
                                description: 'For Match: the slice has exactly this much, so at least this much
                                  must be free.'
                                x-kubernetes-int-or-string: true
                                maxLength: 64
                                pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                minimum: 0
                              min:
                                description: 'For Range: the slice has this much, so at least this much must be
                                  free.'
                                x-kubernetes-int-or-string: true
                                maxLength: 64
                                pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                minimum: 0
                              max:
                                description: 'For Range: at most this much may be free.'
                                x-kubernetes-int-or-string: true
                                maxLength: 64
                                pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                minimum: 0
                      gpuModelFilter:
                        required:
                        - name
                        - data
                        type: object
                        description: Such as NVIDIA-L4, in any case.
                        properties:
                          name:
                            description: Only Match.
                            type: string
                            enum:
                            - Match
                          data:
                            required:
                            - value
                            type: object
                            description: What to match.
                            properties:
                              value:
                                description: The text to match.
                                maxLength: 253
                                type: string
                      countryFilter:
                        required:
                        - name
                        - data
                        type: object
                        description: The country as its seller writes it, in any case.
                        properties:
                          name:
                            description: Only Match.
                            type: string
                            enum:
                            - Match
                          data:
                            required:
                            - value
                            type: object
                            description: What to match.
                            properties:
                              value:
                                description: The text to match.
                                maxLength: 253
                                type: string
                      peerFilter:
                        required:
                        - name
                        - data
                        type: object
                        description: Only this peer's flavors. `local` stands for this broker's own.
                        properties:
                          name:
                            description: Only Match.
                            type: string
                            enum:
                            - Match
                          data:
                            required:
                            - value
                            type: object
                            description: What to match.
                            properties:
                              value:
                                description: The text to match.
                                maxLength: 253
                                type: string
                      categoryFilter:
                        required:
                        - name
                        - data
                        type: object
                        description: 'For a Service: its category.'
                        properties:
                          name:
                            description: Only Match.
                            type: string
                            enum:
                            - Match
                          data:
                            required:
                            - value
                            type: object
                            description: What to match.
                            properties:
                              value:
                                description: The text to match.
                                maxLength: 253
                                type: string
                      tagsFilter:
                        required:
                        - name
                        - data
                        type: object
                        description: 'For a Service: tags that it must have, separated by commas.'
                        properties:
                          name:
                            description: Only Match.
                            type: string
                            enum:
                            - Match
                          data:
                            required:
                            - value
                            type: object
                            description: What to match.
                            properties:
                              value:
                                description: The text to match.
                                maxLength: 253
                                type: string
                  labels:
                    maxProperties: 512
                    type: object
                    description: Labels that the flavor must have.
                    additionalProperties:
                      maxLength: 253
                      type: string
                  maxCostPerHour:
                    description: The most that the slice may cost, in the broker's currency, such as "0.50".
                    x-kubernetes-int-or-string: true
                    pattern: ^([0-9]{1,12}(\.[0-9]{0,12})?|\.[0-9]{1,12})$
                    minimum: 0
                  prefer:
                    maxItems: 32
                    type: array
                    description: Peers in order of preference, ahead of the sort.
                    items:
                      maxLength: 253
                      type: string
                  sort:
                    default: cost
                    description: cost of the slice, fit (least left over), latency or carbon.
                    enum:
                    - cost
                    - fit
                    - latency
                    - carbon
                    type: string
              subscribe:
                default: false
                description: Keeps asking peers, so that new flavors join the list and withdrawn ones leave it.
                type: boolean
              timeoutSeconds:
                default: 5
                description: How long to wait for peers. 0 asks none of them, and ranks what they last advertised.
                maximum: 120
                minimum: 0
                type: integer
              maxCandidates:
                default: 20
                description: How many of the best to list.
                maximum: 100
                minimum: 1
                type: integer
              solverID:
                maxLength: 253
                type: string
                description: Shown on the candidates that are found. It confers nothing.
            default: {}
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
              found:
                type: integer
                description: How many candidates are listed.
              peeringCandidateList:
                required:
                - items
                type: object
                description: The candidates that match, with their present figures.
                properties:
                  items:
                    description: Best first.
                    type: array
                    items:
                      required:
                      - metadata
                      - spec
                      - status
                      type: object
                      properties:
                        metadata:
                          required:
                          - name
                          type: object
                          description: The PeeringCandidate's name, for a Reservation.
                          properties:
                            name:
                              description: The object's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                            namespace:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                              description: The object's namespace. This object's own if left out.
                        spec:
                          required:
                          - flavor
                          - available
                          type: object
                          description: As in the PeeringCandidate.
                          properties:
                            flavor:
                              required:
                              - metadata
                              - spec
                              type: object
                              description: The flavor, with what is free of it.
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
                                              description: 'For a K8Slice: in a PeeringCandidate what is free, and
                                                in a Contract the whole flavor.'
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
                                                      description: Forecast intensities of running it. `sort=carbon`
                                                        ranks by their mean.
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
                                                  description: Accepted for FLUIDOS' sake, and not advertised. Use
                                                    `labels`.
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
                                          description: For the whole flavor, such as "3.20". Empty means unknown,
                                            which is not free.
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
                                          description: What a selector's country is compared with, in any case,
                                            such as IT.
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
                                          description: 'Its host and port. Never called: only a KnownCluster''s
                                            address is.'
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
                              description: Whether any of it can be reserved now.
                              type: boolean
                            solverID:
                              maxLength: 253
                              type: string
                              description: The solver whose claim on it last succeeded and still stands. It confers
                                no ownership.
                            interestedSolverIDs:
                              type: array
                              description: The solvers whose discoveries found it.
                              items:
                                type: string
                        status:
                          type: object
                          description: Its rank and cost for this Discovery.
                          properties:
                            peer:
                              type: string
                              description: Who sells it. `local` is this broker.
                            rank:
                              type: integer
                              description: Its place in the list. 1 is the best.
                            free:
                              type: object
                              description: What is neither held nor sold.
                              additionalProperties:
                                x-kubernetes-int-or-string: true
                            slice:
                              type: object
                              description: What the Discovery's selector comes to on this flavor.
                              additionalProperties:
                                x-kubernetes-int-or-string: true
                            costPerHour:
                              type: string
                              description: Of that slice, in the broker's currency, or `unknown`.
                            creationTime:
                              type: string
                              description: When the Discovery was made.
                            lastUpdateTime:
                              type: string
                              description: When its seller last changed the offer.
              peers:
                type: array
                description: How each peer answered.
                items:
                  required:
                  - name
                  - outcome
                  - detail
                  type: object
                  properties:
                    name:
                      description: The peer's name.
                      type: string
                    outcome:
                      description: ok, timeout, unreachable, refused or invalid.
                      type: string
                    detail:
                      description: How many flavors it gave, or what went wrong.
                      type: string
              misses:
                type: array
                description: The nearest candidates that do not match, each with what it lacks.
                items:
                  type: string
