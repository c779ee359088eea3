# muster up --config examples/settings.yaml
currency: EUR
timeZone: Europe/Vilnius
costLabels: [project]
queues: {default: {maxPriority: 10}, vision: {weight: 2, maxWorkers: 12}}
intake:
  - {topic: muster.jobs}
  - {topic: vision.jobs, queue: vision}
pools:
  default:
    policy: backfill
    maxWorkers: 8
    idleTimeout: 2m
    pricePerHour: 0.12
  wide:
    policy: ljfs
    maxWorkers: 16
    alfThreshold: 2
    starvationLimit: 15m
    pricePerHour: 0.45
