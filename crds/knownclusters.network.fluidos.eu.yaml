# Generated from the operator's models by `make crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: knownclusters.network.fluidos.eu
spec:
  group: network.fluidos.eu
  scope: Namespaced
  names:
    kind: KnownCluster
    plural: knownclusters
    singular: knowncluster
    shortNames:
    - kclust
    categories:
    - broker
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Address
      jsonPath: .spec.address
      type: string
    - name: Node
      jsonPath: .status.nodeID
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
        description: Another broker, or a FLUIDOS node, that this broker may buy from. It counts only in the broker's
          own namespace. Once it is deleted, the peer stays for as long as contracts stand with it.
        required:
        - spec
        properties:
          apiVersion:
            type: string
            description: network.fluidos.eu/v1alpha1
          kind:
            type: string
            description: KnownCluster
          metadata:
            type: object
          spec:
            description: What the KnownCluster is.
            required:
            - address
            type: object
            properties:
              address:
                description: HOST:PORT, or an http or https URL. The peer is called at no other address.
                maxLength: 2000
                minLength: 1
                type: string
              tokenSecretRef:
                required:
                - name
                type: object
                description: The peer token that its admin gave you. A change to the Secret is picked up within
                  10 seconds.
                properties:
                  name:
                    description: A Secret in this namespace.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  key:
                    default: token
                    description: The key that holds the token.
                    maxLength: 253
                    type: string
              caCert:
                maxLength: 100000
                type: string
                description: PEM certificates to trust for this peer, in place of the system's.
              allowHttp:
                default: false
                description: Allows sending the token over plain HTTP to an address that is not loopback.
                type: boolean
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
              peer:
                type: string
                description: Its name as a peer, with which its candidates' names begin.
              nodeID:
                type: string
                description: Its node id, as it gives it.
              lastUpdateTime:
                type: string
                description: When it last began or ceased to answer.
              expirationTime:
                type: string
                description: 'Never set: a peer is known until its KnownCluster is deleted.'
