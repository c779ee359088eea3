# muster up --config examples/hybrid.yaml
# muster join --pool lab
# muster simulate --config examples/hybrid.yaml --trace examples/trace.csv
pools:
  lab:
    provider: external
    policy: backfill
    maxWorkers: 4
    simulated: {speed: 0.8, lossesPerHour: 0.05}
  cloud:
    policy: backfill
    maxWorkers: 16
    pricePerHour: 0.45
    simulated: {leaseDelay: 90s, releaseDelay: 30s}
routes:
  default: {pools: [lab, cloud], rule: stall, buffer: 8}
