# Generated from the operator's models by `make crds`. Do not edit.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: bundles.gates.broker.fluidos.eu
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups:
      - reservation.fluidos.eu
      apiVersions:
      - v1alpha1
      resources:
      - reservations
      operations:
      - CREATE
      - UPDATE
  validations:
  - expression: '!has(object.spec.items) || (oldObject != null && has(oldObject.spec.items) && oldObject.spec.items
      == object.spec.items)'
    message: spec.items needs the feature gate Bundles, which is off. Leave the field out, or have the admin set
      BROKER_FEATURE_GATES=Bundles=true.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: bundles.gates.broker.fluidos.eu
spec:
  policyName: bundles.gates.broker.fluidos.eu
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: waitforcapacity.gates.broker.fluidos.eu
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups:
      - nodecore.fluidos.eu
      apiVersions:
      - v1alpha1
      resources:
      - solvers
      operations:
      - CREATE
      - UPDATE
  validations:
  - expression: 'true'
    message: spec.waitSeconds needs the feature gate WaitForCapacity, which is off. Leave the field out, or have
      the admin set BROKER_FEATURE_GATES=WaitForCapacity=true.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: waitforcapacity.gates.broker.fluidos.eu
spec:
  policyName: waitforcapacity.gates.broker.fluidos.eu
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: templates.broker.fluidos.eu
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups:
      - nodecore.fluidos.eu
      apiVersions:
      - v1alpha1
      resources:
      - serviceblueprints
      operations:
      - CREATE
      - UPDATE
  validations:
  - expression: (oldObject != null && oldObject.spec == object.spec) || object.spec.templates.all(t, '%s'.format([t.serviceData]).findAll('[{][{]').size()
      == '%s'.format([t.serviceData]).findAll(r'\{\{ *\.([A-Za-z_][A-Za-z0-9_]*) *\}\}').size())
    message: spec.templates has template syntax other than {{ .name }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: templates.broker.fluidos.eu
spec:
  policyName: templates.broker.fluidos.eu
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: finalizers.tenants.broker.fluidos.eu
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
      - key: broker.fluidos.eu/sold
        operator: Exists
    resourceRules:
    - apiGroups:
      - '*'
      apiVersions:
      - '*'
      resources:
      - '*'
      scope: Namespaced
      operations:
      - CREATE
      - UPDATE
  validations:
  - expression: object.?metadata.?finalizers.orValue([]).all(f, (oldObject != null && f in oldObject.?metadata.?finalizers.orValue([]))
      || (request.kind.kind == 'PersistentVolumeClaim' && f == 'kubernetes.io/pvc-protection'))
    message: a tenant cannot add a finalizer, to an object or to a template
    reason: Forbidden
  - expression: object.?spec.?template.?metadata.?finalizers.orValue([]).size() == 0
    message: a tenant cannot add a finalizer, to an object or to a template
    reason: Forbidden
  - expression: object.?spec.?jobTemplate.?metadata.?finalizers.orValue([]).size() == 0
    message: a tenant cannot add a finalizer, to an object or to a template
    reason: Forbidden
  - expression: object.?spec.?jobTemplate.?spec.?template.?metadata.?finalizers.orValue([]).size() == 0
    message: a tenant cannot add a finalizer, to an object or to a template
    reason: Forbidden
  - expression: object.?spec.?volumeClaimTemplates.orValue([]).all(claim, claim.?metadata.?finalizers.orValue([]).size()
      == 0)
    message: a tenant cannot add a finalizer, to an object or to a template
    reason: Forbidden
  matchConditions:
  - name: by-the-tenant
    expression: has(request.namespace) && request.userInfo.username == 'system:serviceaccount:' + request.namespace
      + ':broker-tenant'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: finalizers.tenants.broker.fluidos.eu
spec:
  policyName: finalizers.tenants.broker.fluidos.eu
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: tokens.tenants.broker.fluidos.eu
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
      - key: broker.fluidos.eu/sold
        operator: Exists
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - '*'
      resources:
      - secrets
      scope: Namespaced
      operations:
      - CREATE
  validations:
  - expression: object.?type.orValue('') != 'kubernetes.io/service-account-token'
    message: a sold namespace cannot have a Secret of type kubernetes.io/service-account-token, whose token never
      expires
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: tokens.tenants.broker.fluidos.eu
spec:
  policyName: tokens.tenants.broker.fluidos.eu
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: resources.tenants.broker.fluidos.eu
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
      - key: broker.fluidos.eu/sold
        operator: In
        values:
        - slice
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - '*'
      resources:
      - pods
      scope: Namespaced
      operations:
      - CREATE
  validations:
  - expression: '[object.spec].all(part, part.?resources.?limits.orValue({}).all(name, name in [''cpu'', ''memory'',
      ''ephemeral-storage'', ''nvidia.com/gpu'', ''amd.com/gpu'']))'
    message: a slice has no resources other than cpu, memory, ephemeral-storage, nvidia.com/gpu, amd.com/gpu
    reason: Forbidden
  - expression: object.spec.containers.all(part, part.?resources.?limits.orValue({}).all(name, name in ['cpu', 'memory',
      'ephemeral-storage', 'nvidia.com/gpu', 'amd.com/gpu']))
    message: a slice has no resources other than cpu, memory, ephemeral-storage, nvidia.com/gpu, amd.com/gpu
    reason: Forbidden
  - expression: object.spec.?initContainers.orValue([]).all(part, part.?resources.?limits.orValue({}).all(name,
      name in ['cpu', 'memory', 'ephemeral-storage', 'nvidia.com/gpu', 'amd.com/gpu']))
    message: a slice has no resources other than cpu, memory, ephemeral-storage, nvidia.com/gpu, amd.com/gpu
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: resources.tenants.broker.fluidos.eu
spec:
  policyName: resources.tenants.broker.fluidos.eu
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: priorities.tenants.broker.fluidos.eu
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
      - key: broker.fluidos.eu/sold
        operator: In
        values:
        - slice
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - '*'
      resources:
      - pods
      scope: Namespaced
      operations:
      - CREATE
  validations:
  - expression: params.?globalDefault.orValue(false) || object.spec.?priorityClassName.orValue('') != params.metadata.name
    message: a slice's pods cannot have a priority class other than the cluster's default
    reason: Forbidden
  paramKind:
    apiVersion: scheduling.k8s.io/v1
    kind: PriorityClass
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: priorities.tenants.broker.fluidos.eu
spec:
  policyName: priorities.tenants.broker.fluidos.eu
  validationActions:
  - Deny
  paramRef:
    selector: {}
    parameterNotFoundAction: Allow
