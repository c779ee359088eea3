# A simulated pool in which one worker in ten is slow:
#   muster simulate --config examples/slow-workers.yaml --speculate 2%,10% --jobs 500 --runs 20
pools:
  default:
    policy: backfill
    maxWorkers: 100
    simulated:
      leaseDelay: 90s
      releaseDelay: 30s
      slowWorkers: {share: 0.1, slowdown: 4}
