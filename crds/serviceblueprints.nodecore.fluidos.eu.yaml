# Generated from the operator's models by `make crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: serviceblueprints.nodecore.fluidos.eu
spec:
  group: nodecore.fluidos.eu
  scope: Namespaced
  names:
    kind: ServiceBlueprint
    plural: serviceblueprints
    singular: serviceblueprint
    shortNames:
    - sbp
    categories:
    - broker
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Category
      jsonPath: .spec.category
      type: string
    - name: Instances
      jsonPath: .spec.maxInstances
      type: integer
    - name: Free
      jsonPath: .status.freeInstances
      type: integer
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
        description: A service that this broker sells. It counts only in the broker's own namespace. Deleting it
          stops the selling and flags its contracts, whose instances run on until they end.
        required:
        - spec
        properties:
          apiVersion:
            type: string
            description: nodecore.fluidos.eu/v1alpha1
          kind:
            type: string
            description: ServiceBlueprint
          metadata:
            type: object
          spec:
            description: What the ServiceBlueprint is.
            required:
            - templates
            type: object
            properties:
              name:
                maxLength: 253
                type: string
                description: The service's name, as buyers see it. This object's name if left out.
              description:
                default: ''
                description: What the service is.
                maxLength: 2000
                type: string
              category:
                default: ''
                description: What a categoryFilter matches, such as database.
                maxLength: 253
                type: string
              tags:
                default: []
                description: What a tagsFilter matches.
                maxItems: 64
                type: array
                items:
                  maxLength: 253
                  type: string
              hostingPolicies:
                default:
                - Provider
                description: Where it may run. Provider must be among them, and is the only one that is acted on.
                type: array
                items:
                  enum:
                  - Provider
                  - Consumer
                  - Shared
                  type: string
              templates:
                description: The objects of one instance. Buyers never see them, and running instances follow an
                  edit.
                maxItems: 50
                minItems: 1
                type: array
                items:
                  required:
                  - serviceData
                  type: object
                  properties:
                    name:
                      maxLength: 253
                      type: string
                      description: For whoever reads the blueprint.
                    description:
                      maxLength: 2000
                      type: string
                      description: For whoever reads the blueprint.
                    serviceData:
                      required:
                      - apiVersion
                      - kind
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      description: A manifest with no namespace. Its string values may hold {{ .name }}, and no
                        other template syntax.
                      properties:
                        apiVersion:
                          description: As in any manifest.
                          type: string
                        kind:
                          description: One of these namespaced kinds. No cluster-scoped object can be part of a
                            service.
                          enum:
                          - ConfigMap
                          - Secret
                          - Service
                          - ServiceAccount
                          - PersistentVolumeClaim
                          - Deployment
                          - StatefulSet
                          - Job
                          - Ingress
                          - NetworkPolicy
                          type: string
              configurationSchema:
                type: object
                description: The JSON Schema of a buyer's configuration. Without one, every placeholder is a required
                  string.
                x-kubernetes-preserve-unknown-fields: true
              price:
                description: For all maxInstances together, like any flavor's. Without one, the cost is unknown.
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
              maxInstances:
                default: 10
                description: How many instances can be sold at once.
                maximum: 1000000
                minimum: 0
                type: integer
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
              serviceFlavors:
                type: array
                description: The flavor that is sold of it.
                items:
                  required:
                  - name
                  - candidate
                  type: object
                  properties:
                    name:
                      description: The flavor's name.
                      type: string
                    candidate:
                      description: Its name as a PeeringCandidate of this broker.
                      type: string
              freeInstances:
                type: integer
                description: How many are neither held nor sold.
