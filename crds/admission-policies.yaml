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
