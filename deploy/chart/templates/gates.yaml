{{- /*
`broker crds install` writes the same policies, and their lifetime is that of the CRDs. They are hooks, because Helm
lets only a hook replace an existing object, and because hooks remain after the release is uninstalled.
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
