{{- /*
`broker crds install` writes the same policies, and they belong with the CRDs. As hooks they replace whichever are
there, which Helm refuses to do for a release's own objects, and they stay when the release goes.
*/}}
{{- if and .Values.operator.enabled .Values.admissionPolicies.create }}
{{- range $name, $gate := .Files.Get "generated/gates.yaml" | fromYaml }}
{{- range ternary $gate.whenOn $gate.whenOff (dig $name $gate.default $.Values.featureGates) }}
---
apiVersion: {{ .apiVersion }}
kind: {{ .kind }}
metadata:
  name: {{ .metadata.name }}
  labels: {{- include "broker.labels" $ | nindent 4 }}
  annotations:
    helm.sh/hook: post-install,post-upgrade,post-rollback
    helm.sh/hook-delete-policy: before-hook-creation
spec: {{- toYaml .spec | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}
