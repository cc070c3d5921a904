{{- /* The pods also migrate at start-up. This Job runs first, so that a bad database or setting fails the release before any pod is replaced. */ -}}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "broker.name" . }}-migration
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "broker.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: {{ .Values.migration.retries }}
  activeDeadlineSeconds: {{ int .Values.migration.deadlineSeconds }}
  template:
    metadata: {{- include "broker.podMetadata" (list . "migration") | nindent 6 }}
    spec: {{- include "broker.pod" (list . "migration") | nindent 6 }}
      restartPolicy: Never
      containers:
        - {{ include "broker.container" (list . "migration") | indent 10 | trim }}
          args: [db, upgrade]
