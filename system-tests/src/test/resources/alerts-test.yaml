rule_files: [../../../../helm/muster/files/alerts.yaml]
tests:
  - name: no leader
    interval: 1m
    input_series:
      - {series: 'muster_leader{job="muster",pod="a"}', values: 1+0x5 0+0x10}
      - {series: 'muster_leader{job="muster",pod="b"}', values: 0+0x5 1+0x4 0+0x5}
    promql_expr_test:
      - {expr: &firing 'count by (alertname, pool, queue) (ALERTS{alertstate="firing"})', eval_time: 9m, exp_samples: []}
      - {expr: *firing, eval_time: 14m, exp_samples: [{labels: '{alertname="MusterNoLeader"}', value: 1}]}
  - name: leases fail in one pool, and in another some succeed
    interval: 1m
    input_series:
      - &leading {series: 'muster_leader{job="muster"}', values: 1+0x600}
      - {series: 'muster_lease_failures_total{job="muster",pool="stuck"}', values: 0+1x5 5+0x30}
      - {series: 'muster_lease_delay_seconds_count{job="muster",pool="stuck"}', values: 3+0x35}
      - {series: 'muster_jobs{job="muster",pool="stuck",state="QUEUED"}', values: 1+0x35}
      - {series: 'muster_lease_failures_total{job="muster",pool="flaky"}', values: 0+1x35}
      - {series: 'muster_lease_delay_seconds_count{job="muster",pool="flaky"}', values: 0+5x35}
      - {series: 'muster_jobs{job="muster",pool="flaky",state="QUEUED"}', values: 1+0x35}
      - {series: 'muster_lease_failures_total{job="muster",pool="unwanted"}', values: 0+1x5 5+0x30}
      - {series: 'muster_jobs{job="muster",pool="unwanted",state="QUEUED"}', values: 0+0x35}
    promql_expr_test:
      - {expr: *firing, eval_time: 5m, exp_samples: []}
      - {expr: *firing, eval_time: 30m, exp_samples: [{labels: '{alertname="MusterLeasesFailing",pool="stuck"}', value: 1}]}
  - name: a pod stays on a dead node, and in another pool one is only late
    interval: 1m
    input_series:
      - *leading
      - {series: 'muster_stuck_workers{job="muster",pool="dead"}', values: 0 1+0x9 0+0x5}
      - {series: 'muster_stuck_workers{job="muster",pool="late"}', values: 0+0x4 1+0x2 0+0x9}
    promql_expr_test:
      - {expr: *firing, eval_time: 5m, exp_samples: []}
      - {expr: *firing, eval_time: 7m, exp_samples: [{labels: '{alertname="MusterWorkersStuck",pool="dead"}', value: 1}]}
      - {expr: *firing, eval_time: 13m, exp_samples: []}
  - name: the history fails briefly, and then for long
    interval: 1m
    input_series:
      - *leading
      - {series: 'muster_history_failing{job="muster"}', values: 1+0x4 0 1+0x15}
    promql_expr_test:
      - {expr: *firing, eval_time: 12m, exp_samples: []}
      - {expr: *firing, eval_time: 18m, exp_samples: [{labels: '{alertname="MusterHistoryFailing"}', value: 1}]}
  - name: a job starves
    interval: 1m
    input_series:
      - *leading
      - {series: 'muster_longest_wait_seconds{job="muster",pool="a"}', values: 0+60x90}
    promql_expr_test:
      - {expr: *firing, eval_time: 59m, exp_samples: []}
      - {expr: *firing, eval_time: 70m, exp_samples: [{labels: '{alertname="MusterJobsStarving",pool="a"}', value: 1}]}
  - name: a large pool is idle; a busy one, a tiny one and one that waits for nodes are left alone
    interval: 1m
    input_series:
      - *leading
      - {series: 'muster_lease_seconds_total{job="muster",pool="idle"}', values: 0+600x600}
      - {series: 'muster_busy_seconds_total{job="muster",pool="idle"}', values: 0+200x600}
      - {series: 'muster_lease_seconds_total{job="muster",pool="busy"}', values: 0+600x600}
      - {series: 'muster_busy_seconds_total{job="muster",pool="busy"}', values: 0+400x600}
      - {series: 'muster_lease_seconds_total{job="muster",pool="tiny"}', values: 0+10x600}
      - {series: 'muster_busy_seconds_total{job="muster",pool="tiny"}', values: 0+1x600}
      - {series: 'muster_lease_seconds_total{job="muster",pool="waiting"}', values: 0+600x600}
      - {series: 'muster_busy_seconds_total{job="muster",pool="waiting"}', values: 0+200x600}
      - {series: 'muster_unscheduled_seconds_total{job="muster",pool="waiting"}', values: 0+350x600}
      - {series: 'muster_unscheduled_seconds_total{job="muster",pool="idle"}', values: 0+0x600}
      - {series: 'muster_unscheduled_seconds_total{job="muster",pool="busy"}', values: 0+0x600}
      - {series: 'muster_unscheduled_seconds_total{job="muster",pool="tiny"}', values: 0+0x600}
    promql_expr_test:
      - {expr: *firing, eval_time: 8h, exp_samples: [{labels: '{alertname="MusterHighIdleShare",pool="idle"}', value: 1}]}
  - name: a budget passes both marks
    interval: 1m
    input_series:
      - *leading
      - {series: 'muster_budget{job="muster",queue="q"}', values: 100+0x20}
      - {series: 'muster_budget_spent{job="muster",queue="q"}', values: 0+10x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 7m, exp_samples: []}
      - {expr: *firing, eval_time: 8m, exp_samples: [{labels: '{alertname="MusterBudgetNearlySpent",queue="q"}', value: 1}]}
      - {expr: *firing, eval_time: 10m, exp_samples: [{labels: '{alertname="MusterBudgetSpent",queue="q"}', value: 1}]}
  - name: two failures of Kafka pass, and a third does not
    interval: 1m
    input_series:
      - *leading
      - {series: 'muster_loop_term_ends_total{job="muster",cause="kafka"}', values: 0+0x20 2+0x4 3+0x5}
      - {series: 'muster_loop_term_ends_total{job="muster",cause="election"}', values: 0+1x30}
    promql_expr_test:
      - {expr: *firing, eval_time: 24m, exp_samples: []}
      - {expr: *firing, eval_time: 28m, exp_samples: [{labels: '{alertname="MusterLeaderFailing"}', value: 1}]}
  - name: one fault in Muster is enough
    interval: 1m
    input_series:
      - *leading
      - {series: 'muster_loop_term_ends_total{job="muster",cause="fault"}', values: 0+0x5 1+0x5}
    promql_expr_test:
      - {expr: *firing, eval_time: 4m, exp_samples: []}
      - {expr: *firing, eval_time: 8m, exp_samples: [{labels: '{alertname="MusterLeaderFailing"}', value: 1}]}
  - name: the store of files fills, is emptied, and then its list fills
    interval: 1m
    input_series:
      - *leading
      - {series: 'muster_files_bytes{job="muster"}', values: 95+0x20 10+0x30}
      - {series: 'muster_files_limit_bytes{job="muster"}', values: 100+0x50}
      - {series: 'muster_files_index_bytes{job="muster"}', values: 10+0x29 90+0x20}
      - {series: 'muster_files_index_limit_bytes{job="muster"}', values: 100+0x50}
    promql_expr_test:
      - {expr: *firing, eval_time: 19m, exp_samples: [{labels: '{alertname="MusterFileStoreNearlyFull"}', value: 1}]}
      - {expr: *firing, eval_time: 40m, exp_samples: []}
      - {expr: *firing, eval_time: 48m, exp_samples: [{labels: '{alertname="MusterFileStoreNearlyFull"}', value: 1}]}
  - name: the loop slows down after 20 minutes
    interval: 1m
    input_series:
      - *leading
      - {series: 'muster_loop_queue_depth{job="muster"}', values: 900+0x20 2000+0x30}
      - {series: 'muster_loop_commit_bytes_max{job="muster"}', values: 4000000+0x20 40000000+0x30}
      - {series: 'muster_loop_decision_seconds_count{job="muster"}', values: 0+10x50}
      - {series: 'muster_loop_decision_seconds_sum{job="muster"}', values: 0+9x20 200+20x29}
      - {series: 'muster_loop_commit_seconds_count{job="muster"}', values: 0+10x50}
      - {series: 'muster_loop_commit_seconds_sum{job="muster"}', values: 0+4x20 90+10x29}
      - {series: 'muster_loop_delivery_lag_seconds_count{job="muster"}', values: 0+10x50}
      - {series: 'muster_loop_delivery_lag_seconds_sum{job="muster"}', values: 0+19x20 420+40x29}
    promql_expr_test:
      - {expr: *firing, eval_time: 19m, exp_samples: []}
      - expr: *firing
        eval_time: 45m
        exp_samples:
          - {labels: '{alertname="MusterLoopBehind"}', value: 1}
          - {labels: '{alertname="MusterLargeCommit"}', value: 1}
          - {labels: '{alertname="MusterSlowDecisions"}', value: 1}
          - {labels: '{alertname="MusterSlowCommits"}', value: 1}
          - {labels: '{alertname="MusterSlowDelivery"}', value: 1}
  - name: one webhook fails for a moment, and another until it misses an event
    interval: 1m
    input_series:
      - *leading
      - {series: 'muster_webhook_failing{job="muster",queue="brief",webhook="a"}', values: 1+0x9 0+0x40}
      - {series: 'muster_webhook_failing{job="muster",queue="dead",webhook="a"}', values: 1+0x50}
      - {series: 'muster_webhook_deliveries_total{job="muster",queue="brief",webhook="a",result="failed"}', values: 0+1x50}
      - {series: 'muster_webhook_deliveries_total{job="muster",queue="dead",webhook="a",result="abandoned"}', values: 0+0x30 1+0x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 14m, exp_samples: []}
      - {expr: *firing, eval_time: 20m, exp_samples: [{labels: '{alertname="MusterWebhookFailing",queue="dead"}', value: 1}]}
      - expr: *firing
        eval_time: 35m
        exp_samples:
          - {labels: '{alertname="MusterWebhookFailing",queue="dead"}', value: 1}
          - {labels: '{alertname="MusterWebhookEventsAbandoned",queue="dead"}', value: 1}
  - name: settings are wrong for a moment, and then stay refused, different and pending
    interval: 1m
    input_series:
      - {series: 'muster_leader{job="muster"}', values: 1+0x80}
      - {series: 'muster_settings_refused{job="muster",reason="invalid"}', values: 1+0x2 0+0x6 1+0x70}
      - {series: 'muster_settings_differ{job="muster"}', values: 1+0x2 0+0x6 1+0x70}
      - {series: 'muster_settings_restart_needed{job="muster",setting="tls"}', values: 1+0x80}
    promql_expr_test:
      - {expr: *firing, eval_time: 14m, exp_samples: []}
      - expr: *firing
        eval_time: 65m
        exp_samples:
          - {labels: '{alertname="MusterSettingsRefused"}', value: 1}
          - {labels: '{alertname="MusterSettingsDiffer"}', value: 1}
          - {labels: '{alertname="MusterRestartNeeded"}', value: 1}
  - name: MusterJob resources fail for a moment, and then for long
    interval: 1m
    input_series:
      - *leading
      - {series: 'muster_musterjobs_failing{job="muster"}', values: 1+0x4 0+0x4 1+0x30}
    promql_expr_test:
      - {expr: *firing, eval_time: 19m, exp_samples: []}
      - {expr: *firing, eval_time: 25m, exp_samples: [{labels: '{alertname="MusterJobResourcesFailing"}', value: 1}]}
  - name: one reservation lacks a worker for a moment, and another for long
    interval: 1m
    input_series:
      - *leading
      - {series: 'muster_reservations_short{job="muster",pool="brief"}', values: 1+0x2 0+0x20}
      - {series: 'muster_reservations_short{job="muster",pool="gpu"}', values: 1+0x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 4m, exp_samples: []}
      - {expr: *firing, eval_time: 8m, exp_samples: [{labels: '{alertname="MusterReservationShort",pool="gpu"}', value: 1}]}
