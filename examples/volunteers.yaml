# A hundred machines that join, of which ten give wrong results. Compare the ways to check them with:
#   muster simulate --config examples/volunteers.yaml --replication none,2of2,2of3,adaptive --jobs 20000
pools:
  volunteers:
    provider: external
    policy: backfill
    maxWorkers: 100
    simulated:
      liars: {share: 0.1, rate: 1, honestFirst: 0, collude: false}
