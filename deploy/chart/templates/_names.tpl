{{/* Short enough for a suffix to fit in a label. */}}
{{- define "broker.name" -}}
{{ ternary .Release.Name (print .Release.Name "-broker") (contains "broker" .Release.Name) | trunc 53 | trimSuffix "-" }}
{{- end }}

{{- define "broker.account" -}}
{{ ternary (include "broker.name" .) "broker" .Values.rbac.create }}-operator
{{- end }}

{{- define "broker.selector" -}}
app.kubernetes.io/name: broker
app.kubernetes.io/instance: {{ quote .Release.Name }}
{{- end }}

{{- define "broker.labels" -}}
{{ include "broker.selector" . }}
app.kubernetes.io/version: {{ quote .Chart.AppVersion }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The API's own, which an Ingress may hide. */}}
{{- define "broker.scheme" -}}
http{{ if .Values.api.tls.secretName }}s{{ end }}
{{- end }}

{{- define "broker.publicUrl" -}}
{{- $api := .Values.api }}
{{- if .Values.settings.BROKER_PUBLIC_URL }}
  {{- .Values.settings.BROKER_PUBLIC_URL }}
{{- else if $api.ingress.enabled -}}
  http{{ if $api.ingress.tlsSecretName }}s{{ end }}://{{ $api.ingress.host }}
{{- else }}
  {{- include "broker.scheme" . }}://{{ include "broker.name" . }}.{{ .Release.Namespace }}.svc:{{ $api.service.port }}
{{- end }}
{{- end }}

{{/* Those that the operator serves, as a JSON list. An empty one means all. */}}
{{- define "broker.namespaces" -}}
{{- with .Values.operator.namespaces }}{{ append . $.Release.Namespace | uniq | sortAlpha | toJson }}{{ else }}[]{{ end }}
{{- end }}
