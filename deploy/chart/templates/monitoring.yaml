{{- $monitoring := .Values.monitoring }}
{{- $labels := merge (include "broker.labels" . | fromYaml) (default dict $monitoring.labels) }}
{{- if $monitoring.podMonitor.enabled }}
{{- range $component := ternary (list "api" "operator") (list "api") .Values.operator.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "broker.name" $ }}-{{ $component }}
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "broker.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $component }}
  podMetricsEndpoints:
    - port: http
      path: /metrics
      interval: {{ $monitoring.podMonitor.interval }}
      authorization:
        credentials: {{ toJson $.Values.secrets.metricsToken }}
      {{- if and (eq $component "api") $.Values.api.tls.secretName }}
      {{- $host := (include "broker.publicUrl" $ | urlParse).hostname }}
      scheme: https
      tlsConfig: {{- merge dict (default dict $monitoring.podMonitor.tlsConfig) (dict "serverName" $host) | toYaml | nindent 8 }}
      {{- end }}
{{- end }}
{{- end }}
{{- if $monitoring.alerts.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "broker.name" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- toYaml $labels | nindent 4 }}
spec: {{- .Files.Get "generated/alerts.yaml" | fromYaml | toYaml | nindent 2 }}
{{- end }}
