# Generated from the operator's models by `make crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: reservations.reservation.fluidos.eu
spec:
  group: reservation.fluidos.eu
  scope: Namespaced
  names:
    kind: Reservation
    plural: reservations
    singular: reservation
    shortNames:
    - res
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
    - name: Candidate
      jsonPath: .status.peeringCandidate.name
      type: string
    - name: CPU
      jsonPath: .status.resources.cpu
      type: string
    - name: Memory
      jsonPath: .status.resources.memory
      type: string
    - name: Cost/h
      jsonPath: .status.costPerHour
      type: string
    - name: Expires
      jsonPath: .status.expirationTime
      type: string
    - name: Contract
      jsonPath: .status.contract.name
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
        description: 'An atomic claim on a candidate, or on a slice of it. It is tried once: one that loses stays
          Failed. Set purchase to keep it, and delete it to give the capacity back.'
        required:
        - spec
        properties:
          apiVersion:
            type: string
            description: reservation.fluidos.eu/v1alpha1
          kind:
            type: string
            description: Reservation
          metadata:
            type: object
          spec:
            description: What to claim. Only purchase, holdSeconds and autoRenew can change once it is reserved.
            type: object
            x-kubernetes-validations:
            - message: give exactly one of peeringCandidate, discovery and items
              rule: '[has(self.peeringCandidate), has(self.discovery), has(self.items)].exists_one(given, given)'
            - message: with items, give the configuration in each item
              rule: '!has(self.items) || !has(self.configuration)'
            - message: purchase needs reserve
              rule: self.reserve || !self.purchase
            - message: 'peeringCandidate cannot change: make a new Reservation'
              rule: has(self.peeringCandidate) == has(oldSelf.peeringCandidate) && (!has(self.peeringCandidate)
                || self.peeringCandidate == oldSelf.peeringCandidate)
            - message: 'discovery cannot change: make a new Reservation'
              rule: has(self.discovery) == has(oldSelf.discovery) && (!has(self.discovery) || self.discovery ==
                oldSelf.discovery)
            - message: 'items cannot change: make a new Reservation'
              rule: has(self.items) == has(oldSelf.items) && (!has(self.items) || self.items == oldSelf.items)
            - message: configuration cannot change once reserved
              rule: '!oldSelf.reserve || (has(self.configuration) == has(oldSelf.configuration) && (!has(self.configuration)
                || self.configuration == oldSelf.configuration))'
            - message: durationSeconds cannot change once reserved
              rule: '!oldSelf.reserve || (has(self.durationSeconds) == has(oldSelf.durationSeconds) && (!has(self.durationSeconds)
                || self.durationSeconds == oldSelf.durationSeconds))'
            - message: maxCostPerHour cannot change once reserved
              rule: '!oldSelf.reserve || (has(self.maxCostPerHour) == has(oldSelf.maxCostPerHour) && (!has(self.maxCostPerHour)
                || self.maxCostPerHour == oldSelf.maxCostPerHour))'
            - message: 'reserve cannot be turned off: delete the Reservation to release it'
              rule: self.reserve || !oldSelf.reserve
            - message: 'purchase cannot be turned off: delete the Reservation to end it'
              rule: self.purchase || !oldSelf.purchase
            properties:
              peeringCandidate:
                required:
                - name
                type: object
                description: The candidate to claim, as `kubectl get peeringcandidates` names it. It cannot change.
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
              discovery:
                required:
                - name
                type: object
                description: 'In place of a candidate: claim this Discovery''s best that can still be had. It cannot
                  change.'
                properties:
                  name:
                    description: A Discovery in this namespace.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
              items:
                maxItems: 16
                minItems: 1
                type: array
                description: 'In place of either: claim all of these or none. Alpha: it needs the feature gate Bundles.'
                items:
                  required:
                  - peeringCandidate
                  type: object
                  properties:
                    peeringCandidate:
                      required:
                      - name
                      type: object
                      description: The candidate to claim.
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
                    configuration:
                      required:
                      - data
                      type: object
                      x-kubernetes-validations:
                      - message: a K8Slice takes amounts, and a Service takes configurationData
                        rule: 'self.type == ''Service'' ? !has(self.data.cpu) && !has(self.data.memory) && !has(self.data.pods)
                          && !has(self.data.storage) && !has(self.data.gpu) : !has(self.data.configurationData)
                          && !has(self.data.hostingPolicy)'
                      description: The slice of it. Left out, all of it.
                      properties:
                        type:
                          default: K8Slice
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
                              description: CPUs, such as 4 or 500m. CPU, memory and pods that are left out come
                                in proportion.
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
                                  description: 'Not acted on: a flavor has one model. Choose it with a Discovery''s
                                    gpuModelFilter.'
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
                              description: 'For a Service: its input, as the candidate''s configurationTemplate
                                describes it.'
                              x-kubernetes-preserve-unknown-fields: true
              configuration:
                required:
                - data
                type: object
                x-kubernetes-validations:
                - message: a K8Slice takes amounts, and a Service takes configurationData
                  rule: 'self.type == ''Service'' ? !has(self.data.cpu) && !has(self.data.memory) && !has(self.data.pods)
                    && !has(self.data.storage) && !has(self.data.gpu) : !has(self.data.configurationData) && !has(self.data.hostingPolicy)'
                description: The slice. Left out, it is the Discovery's slice, or else the whole flavor.
                properties:
                  type:
                    default: K8Slice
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
              reserve:
                default: true
                description: False claims nothing until it is set to true.
                type: boolean
              purchase:
                default: false
                description: True turns the hold into a contract, at once or when it is set later.
                type: boolean
              holdSeconds:
                default: 300
                description: How long the hold lasts unless it is purchased. The seller may cap it. Changing it
                  renews the hold.
                maximum: 315360000
                minimum: 1
                type: integer
              durationSeconds:
                maximum: 315360000
                minimum: 0
                type: integer
                description: How long the contract lasts. 0 means no end. Left out, it is 30 days at a time.
              autoRenew:
                type: boolean
                description: Renews the contract before its end, never above its price. On unless durationSeconds
                  is given.
              maxCostPerHour:
                description: Refuse a slice that costs more, in the broker's currency, such as "0.50".
                x-kubernetes-int-or-string: true
                pattern: ^([0-9]{1,12}(\.[0-9]{0,12})?|\.[0-9]{1,12})$
                minimum: 0
              solverID:
                maxLength: 253
                type: string
                description: Shown on the candidate while the claim stands. It confers nothing.
              buyer:
                description: 'Not acted on: the buyer is this broker.'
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
              seller:
                description: 'Not acted on: the seller is the candidate''s peer, and is called only at its KnownCluster''s
                  address.'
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
              ingressTelemetryEndpoint:
                type: object
                description: Not acted on.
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
              state:
                type: string
                description: Pending, Held, Purchased, Released, Expired or Failed, as over REST.
              peeringCandidate:
                required:
                - name
                type: object
                description: The candidate that it got.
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
              resources:
                type: object
                description: The amounts that were granted.
                additionalProperties:
                  x-kubernetes-int-or-string: true
              costPerHour:
                type: string
                description: In the broker's currency, or `unknown`.
              expirationTime:
                type: string
                description: When the hold ends, and after a purchase, when the contract does.
              transactionID:
                type: string
                description: The name of its Transaction.
              contract:
                required:
                - name
                type: object
                description: Its Contract, once it is purchased.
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
              id:
                type: string
                description: Its id over REST and in the audit trail.
              holdSeconds:
                type: integer
                description: The last spec.holdSeconds that was acted on.
              reservePhase:
                enum:
                - Idle
                - Running
                - Solved
                - Failed
                - Timed Out
                type: string
                description: Solved once it is held.
              purchasePhase:
                enum:
                - Idle
                - Running
                - Solved
                - Failed
                - Timed Out
                type: string
                description: Solved once it is purchased.
              items:
                type: array
                description: 'For a bundle: each item, in order.'
                items:
                  type: object
                  properties:
                    state:
                      type: string
                      description: Pending, Held, Purchased, Released, Expired or Failed, as over REST.
                    peeringCandidate:
                      required:
                      - name
                      type: object
                      description: The candidate that it got.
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
                    resources:
                      type: object
                      description: The amounts that were granted.
                      additionalProperties:
                        x-kubernetes-int-or-string: true
                    costPerHour:
                      type: string
                      description: In the broker's currency, or `unknown`.
                    expirationTime:
                      type: string
                      description: When the hold ends, and after a purchase, when the contract does.
                    transactionID:
                      type: string
                      description: The name of its Transaction.
                    contract:
                      required:
                      - name
                      type: object
                      description: Its Contract, once it is purchased.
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
