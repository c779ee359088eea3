{{- if not .Values.auth.existingSecret }}
{{- $name := include "muster.authSecret" . }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels: {{- include "muster.labels" (list . "dispatcher") | nindent 4 }}
data:
  token: {{ include "muster.keptSecret" (list . $name "token") }}
  workerKey: {{ include "muster.keptSecret" (list . $name "workerKey") }}
{{- end }}
{{- if not (or .Values.kafka.bootstrap .Values.broker.existingSecret) }}
{{- $name := include "muster.brokerSecret" . }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels: {{- include "muster.labels" (list . "broker") | nindent 4 }}
data:
  password: {{ include "muster.keptSecret" (list . $name "password") }}
{{- end }}
