{{- if not .Values.kafka.bootstrap }}
{{- $name := printf "%s-kafka" (include "muster.name" .) }}
{{- $labels := include "muster.labels" (list . "broker") }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  selector: {{- $labels | nindent 4 }}
  ports:
    - {name: kafka, port: 9092, targetPort: kafka}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  serviceName: {{ $name }}
  replicas: 1
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      {{- include "muster.pod" (list . .Values.broker) | nindent 6 }}
      containers:
        - name: broker
          {{- include "muster.container" (list . .Values.broker) | nindent 10 }}
          args: [broker, --data=/data, --kafka-host={{ include "muster.brokerHost" . }}]
          env:
            - {name: MUSTER_JAVA_OPTS, value: -XX:MaxRAMPercentage=50}
            {{- include "muster.brokerPassword" . | nindent 12 }}
          ports:
            - {name: kafka, containerPort: 9092}
          readinessProbe:
            tcpSocket: {port: kafka}
            periodSeconds: 2
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: data, mountPath: /data}
      volumes:
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.broker.storageClassName }}
        storageClassName: {{ . | quote }}
        {{- end }}
        resources:
          requests: {storage: {{ .Values.broker.storage | quote }}}
{{- end }}
