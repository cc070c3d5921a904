# Generated from the operator's models by `make crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: allocations.nodecore.fluidos.eu
spec:
  group: nodecore.fluidos.eu
  scope: Namespaced
  names:
    kind: Allocation
    plural: allocations
    singular: allocation
    shortNames:
    - alloc
    categories:
    - broker
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Contract
      jsonPath: .spec.contract.name
      type: string
    - name: Status
      jsonPath: .status.status
      type: string
    - name: Secret
      jsonPath: .status.resourceRef.name
      type: string
    - name: Workload
      jsonPath: .status.conditions[?(@.type=="WorkloadReady")].status
      type: string
      priority: 1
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
        description: 'Has the seller hand a Contract over, and keeps the credentials in a Secret. Deleting it deletes
          only that Secret: to end the contract, delete its Reservation. To retry one that is in Error, delete it
          and apply it again.'
        required:
        - spec
        properties:
          apiVersion:
            type: string
            description: nodecore.fluidos.eu/v1alpha1
          kind:
            type: string
            description: Allocation
          metadata:
            type: object
          spec:
            description: What the Allocation is.
            required:
            - contract
            type: object
            x-kubernetes-validations:
            - message: 'contract cannot change: make another Allocation'
              rule: has(self.contract) == has(oldSelf.contract) && (!has(self.contract) || self.contract == oldSelf.contract)
            properties:
              contract:
                required:
                - name
                type: object
                description: A Contract of this namespace, as a Reservation's status.contract names it.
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
              forwarding:
                type: boolean
                description: 'Not supported: true is refused, since no traffic is carried between clusters.'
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
              status:
                enum:
                - Inactive
                - Provisioning
                - Active
                - Released
                - Error
                type: string
                description: Active means that this broker has used the credentials.
              message:
                type: string
                description: What happened, and what to do about it.
              resourceRef:
                required:
                - name
                type: object
                description: 'While Active: the Secret with the key kubeconfig, and for a service, endpoints and
                  its credentials.'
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
                description: Its id in the REST API.
              server:
                type: string
                description: The seller's Kubernetes API server.
              namespace:
                type: string
                description: The contract's namespace there.
              tokenExpirationTime:
                type: string
                description: When the token in the Secret runs out. The Secret gets a new one well before.
              endpoints:
                type: array
                description: 'For a service: each HOST:PORT, as the seller''s cluster knows it.'
                items:
                  type: string
