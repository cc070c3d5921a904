# Generated from the operator's models by `make crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: solvers.nodecore.fluidos.eu
spec:
  group: nodecore.fluidos.eu
  scope: Namespaced
  names:
    kind: Solver
    plural: solvers
    singular: solver
    shortNames:
    - sol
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
    - name: Find
      jsonPath: .status.findCandidate
      type: string
    - name: Buy
      jsonPath: .status.reserveAndBuy
      type: string
    - name: Peering
      jsonPath: .status.peering
      type: string
    - name: Secret
      jsonPath: .status.resourceRef.name
      type: string
    - name: Contract
      jsonPath: .status.contract.name
      type: string
      priority: 1
    - name: Intent
      jsonPath: .spec.intentID
      type: string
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
        description: Finds capacity, buys it and has it handed over, as far as its three switches say. If nothing
          fits, it waits. Delete it to give back what it bought.
        required:
        - spec
        properties:
          apiVersion:
            type: string
            description: nodecore.fluidos.eu/v1alpha1
          kind:
            type: string
            description: Solver
          metadata:
            type: object
          spec:
            description: What to get. Only the three switches and waitSeconds can change.
            type: object
            x-kubernetes-validations:
            - message: 'selector cannot change: make a new Solver'
              rule: has(self.selector) == has(oldSelf.selector) && (!has(self.selector) || self.selector == oldSelf.selector)
            - message: 'intentID cannot change: make a new Solver'
              rule: has(self.intentID) == has(oldSelf.intentID) && (!has(self.intentID) || self.intentID == oldSelf.intentID)
            - message: 'durationSeconds cannot change: make a new Solver'
              rule: has(self.durationSeconds) == has(oldSelf.durationSeconds) && (!has(self.durationSeconds) ||
                self.durationSeconds == oldSelf.durationSeconds)
            - message: 'autoRenew cannot change: make a new Solver'
              rule: has(self.autoRenew) == has(oldSelf.autoRenew) && (!has(self.autoRenew) || self.autoRenew ==
                oldSelf.autoRenew)
            - message: 'configuration cannot change: make a new Solver'
              rule: has(self.configuration) == has(oldSelf.configuration) && (!has(self.configuration) || self.configuration
                == oldSelf.configuration)
            properties:
              selector:
                type: object
                description: What to look for. Its quantities are the slice to buy, and with none it is a whole
                  flavor.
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
              intentID:
                maxLength: 253
                type: string
                description: Your own reference. It is kept and shown, and nothing else.
              findCandidate:
                default: true
                description: Run a discovery. False does nothing until it is set to true.
                type: boolean
              reserveAndBuy:
                default: false
                description: Buy the best match that can be had. It needs findCandidate. Turning it off releases
                  nothing.
                type: boolean
              establishPeering:
                default: false
                description: Have what was bought handed over, with a kubeconfig in a Secret. It needs reserveAndBuy.
                type: boolean
              waitSeconds:
                maximum: 315360000
                minimum: 0
                type: integer
                description: 'How long to wait when nothing fits, oldest Solver first. Left out, it is 300, and
                  0 fails at once. Beta: it needs the feature gate WaitForCapacity, without which a Solver does
                  not wait.'
              durationSeconds:
                maximum: 315360000
                minimum: 0
                type: integer
                description: How long the contract lasts. 0 means no end. Left out, it is 30 days at a time.
              autoRenew:
                type: boolean
                description: Renews the contract before its end, never above its price. On unless durationSeconds
                  is given.
              configuration:
                type: object
                description: 'For a Service: its input. Required values that are left out are generated, so leave
                  passwords out.'
                x-kubernetes-preserve-unknown-fields: true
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
              solverPhase:
                required:
                - phase
                type: object
                description: How far it has come, in FLUIDOS' words. Solved once it has done what its switches say.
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
              id:
                type: string
                description: Its id over REST and in the audit trail.
              state:
                type: string
                description: Its phase over REST, such as Waiting or Peering.
              findCandidate:
                enum:
                - Idle
                - Running
                - Solved
                - Failed
                - Timed Out
                type: string
                description: Solved once a match is found.
              reserveAndBuy:
                enum:
                - Idle
                - Running
                - Solved
                - Failed
                - Timed Out
                type: string
                description: Solved once a match is bought.
              peering:
                enum:
                - Idle
                - Running
                - Solved
                - Failed
                - Timed Out
                type: string
                description: Solved once that is handed over.
              discoveryPhase:
                enum:
                - Idle
                - Running
                - Solved
                - Failed
                - Timed Out
                type: string
                description: The same as findCandidate.
              reservationPhase:
                enum:
                - Idle
                - Running
                - Solved
                - Failed
                - Timed Out
                type: string
                description: The same as reserveAndBuy.
              consumePhase:
                enum:
                - Idle
                - Running
                - Solved
                - Failed
                - Timed Out
                type: string
                description: The same as peering.
              queuedAt:
                type: string
                description: 'While it seeks: its place in the line.'
              waitUntil:
                type: string
                description: 'While it seeks: when it gives up.'
              discovery:
                required:
                - name
                type: object
                description: The Discovery that shows what it found.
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
              reservation:
                required:
                - name
                type: object
                description: The Reservation that shows what it claimed.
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
              contract:
                required:
                - name
                type: object
                description: The Contract that shows what it bought.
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
              allocation:
                required:
                - name
                type: object
                description: The Allocation that shows the handover.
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
              resourceRef:
                required:
                - name
                type: object
                description: The Secret with the kubeconfig, or with a service's endpoints and credentials.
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
