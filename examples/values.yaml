# helm install muster helm/muster -f examples/values.yaml
# A pool for the MPI and PyTorch examples. The claim must be one that several nodes can mount.
pools:
  default:
    image: registry.example/team/training:1
    pricePerHour: 0.35
    maxWorkers: 16
    template:
      spec:
        securityContext: {fsGroup: 65532}
        containers:
          - resources:
              requests: {cpu: 2, memory: 4Gi}
              limits: {memory: 4Gi}
            volumeMounts:
              - {name: work, mountPath: /work}
        volumes:
          - {name: work, persistentVolumeClaim: {claimName: work}}
