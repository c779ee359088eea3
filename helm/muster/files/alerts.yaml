# The chart narrows each selector to its own release, and puts monitoring.runbookUrl in each link.
groups:
  - name: muster
    rules:
      - alert: MusterNoLeader
        expr: absent(muster_leader{job="muster"} == 1)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No Muster dispatcher leads
          runbook_url: docs/runbooks.md#musternoleader
          description: Running gangs go on, but no job is accepted or started. Check Kafka and the dispatchers' logs.
      - alert: MusterLeaderFailing
        expr: |
          sum by (cause) (increase(muster_loop_term_ends_total{job="muster",cause="kafka"}[15m])) > 2.5
          or sum by (cause) (increase(muster_loop_term_ends_total{job="muster",cause="fault"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Muster's leader keeps having to read its state again
          runbook_url: docs/runbooks.md#musterleaderfailing
          description: The dispatchers' logs have the cause. Requests get 503 each time.
      - alert: MusterLoopBehind
        expr: max(muster_loop_queue_depth{job="muster"}) > 1000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Muster's scheduler does not keep up with its inputs
          runbook_url: docs/runbooks.md#musterloopbehind
          description: muster_loop_inputs_total shows which inputs arrive. Compare the times of decisions and commits.
      - alert: MusterSlowDecisions
        expr: |
          sum(rate(muster_loop_decision_seconds_sum{job="muster"}[5m]))
            / sum(rate(muster_loop_decision_seconds_count{job="muster"}[5m])) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Muster's decisions take over a second
          runbook_url: docs/runbooks.md#musterslowdecisions
          description: Check the leader's CPU and heap, and the length of the queues.
      - alert: MusterSlowCommits
        expr: |
          sum(rate(muster_loop_commit_seconds_sum{job="muster"}[5m]))
            / sum(rate(muster_loop_commit_seconds_count{job="muster"}[5m])) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Kafka takes over half a second for each of Muster's commits
          runbook_url: docs/runbooks.md#musterslowcommits
          description: Every submission and every start waits that long. Check the brokers' disks and replication.
      - alert: MusterSlowDelivery
        expr: |
          sum(rate(muster_loop_delivery_lag_seconds_sum{job="muster"}[5m]))
            / sum(rate(muster_loop_delivery_lag_seconds_count{job="muster"}[5m])) > 2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Muster's events reach their topics late
          runbook_url: docs/runbooks.md#musterslowdelivery
          description: Check Kafka's transaction coordinator.
      - alert: MusterLargeCommit
        expr: max(muster_loop_commit_bytes_max{job="muster"}) > 32 * 1024 * 1024
        labels: {severity: info}
        annotations:
          summary: Muster has made a commit of over 32 MiB
          runbook_url: docs/runbooks.md#musterlargecommit
          description: The jobs of one request share a commit, and nothing starts while it is written. Send fewer at once.
      - alert: MusterLeasesFailing
        # A pool backs off for up to 30 minutes, so a shorter window would see no failure.
        expr: |
          sum by (pool) (increase(muster_lease_failures_total{job="muster"}[35m])) > 0
          and sum by (pool) (muster_jobs{job="muster",state="QUEUED"}) > 0
          unless sum by (pool) (increase(muster_lease_delay_seconds_count{job="muster"}[10m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Pool {{ $labels.pool }} cannot lease workers
          runbook_url: docs/runbooks.md#musterleasesfailing
          description: The message of any of its queued jobs has the provider's cause.
      - alert: MusterWorkersStuck
        expr: max by (pool) (muster_stuck_workers{job="muster"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Workers of pool {{ $labels.pool }} were released, but are not gone
          runbook_url: docs/runbooks.md#musterworkersstuck
          description: A node has probably died, or the provider cannot delete them. Their machines may still cost money.
      - alert: MusterJobsStarving
        expr: max by (pool) (muster_longest_wait_seconds{job="muster"}) > 3600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A job of pool {{ $labels.pool }} has waited for over an hour
          runbook_url: docs/runbooks.md#musterjobsstarving
          description: Consider a larger maxWorkers, a lower alfThreshold, or a starvationLimit.
      - alert: MusterHighIdleShare
        expr: |
          sum by (pool) (rate(muster_busy_seconds_total{job="muster"}[6h]))
            / sum by (pool) (rate(muster_lease_seconds_total{job="muster"}[6h]) - rate(muster_unscheduled_seconds_total{job="muster"}[6h])) < 0.5
          and sum by (pool) (rate(muster_lease_seconds_total{job="muster"}[6h]) - rate(muster_unscheduled_seconds_total{job="muster"}[6h])) > 1
        for: 1h
        labels: {severity: info}
        annotations:
          summary: Over half of what pool {{ $labels.pool }} leases is not used
          runbook_url: docs/runbooks.md#musterhighidleshare
          description: Consider a lower minWorkers or idleTimeout. The dashboard's Efficiency page tries other settings.
      - alert: MusterHistoryFailing
        expr: max(muster_history_failing{job="muster"}) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Finished jobs cannot be written to the history, or indexed
          runbook_url: docs/runbooks.md#musterhistoryfailing
          description: The leader's log has the cause. Jobs may be forgotten without a record.
      - alert: MusterFileStoreNearlyFull
        expr: |
          max(muster_files_bytes{job="muster"} / muster_files_limit_bytes{job="muster"}) >= 0.9
          or max(muster_files_index_bytes{job="muster"} / muster_files_index_limit_bytes{job="muster"}) >= 0.9
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The store of uploads, outputs and checkpoints is nearly full
          runbook_url: docs/runbooks.md#musterfilestorenearlyfull
          description: Consider a larger files.maxTotal or heap, or a lower limits.finishedJobAge.
      - alert: MusterBudgetNearlySpent
        expr: |
          max by (queue) (muster_budget_spent{job="muster"} / muster_budget{job="muster"}) >= 0.8 < 1
        labels: {severity: info}
        annotations:
          summary: Queue {{ $labels.queue }} has spent 80% of this month's budget
          runbook_url: docs/runbooks.md#musterbudgetnearlyspent
      - alert: MusterBudgetSpent
        expr: max by (queue) (muster_budget_spent{job="muster"} >= muster_budget{job="muster"})
        labels: {severity: warning}
        annotations:
          summary: Queue {{ $labels.queue }} has spent this month's budget
          runbook_url: docs/runbooks.md#musterbudgetspent
      - alert: MusterWebhookFailing
        expr: max by (queue, webhook) (muster_webhook_failing{job="muster"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Webhook {{ $labels.webhook }} of queue {{ $labels.queue }} takes no events
          runbook_url: docs/runbooks.md#musterwebhookfailing
          description: The leader's log has the cause. Each event is retried for the webhook's giveUpAfter.
      - alert: MusterWebhookEventsAbandoned
        expr: sum by (queue, webhook) (increase(muster_webhook_deliveries_total{job="muster",result="abandoned"}[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: Webhook {{ $labels.webhook }} of queue {{ $labels.queue }} has missed events for good
          runbook_url: docs/runbooks.md#musterwebhookeventsabandoned
          description: The leader's log names each event.
      - alert: MusterJobResourcesFailing
        expr: max(muster_musterjobs_failing{job="muster"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: MusterJob resources cannot be read, or one cannot be updated
          runbook_url: docs/runbooks.md#musterjobresourcesfailing
          description: The leader's log has the cause.
      - alert: MusterReservationShort
        expr: max by (pool) (muster_reservations_short{job="muster"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A reservation in pool {{ $labels.pool }} lacks workers, or cannot be kept in full
          runbook_url: docs/runbooks.md#musterreservationshort
          description: The command muster reservations names it, and gives the cause.
      - alert: MusterSettingsRefused
        expr: max by (reason) (muster_settings_refused{job="muster"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Changed settings are not in force, for the reason {{ $labels.reason }}
          runbook_url: docs/runbooks.md#mustersettingsrefused
          description: The command muster reload prints the cause.
      - alert: MusterSettingsDiffer
        expr: max(muster_settings_differ{job="muster"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The dispatchers have different settings, so a take-over would change them
          runbook_url: docs/runbooks.md#mustersettingsdiffer
      - alert: MusterRestartNeeded
        expr: max by (setting) (muster_settings_restart_needed{job="muster"}) > 0
        for: 1h
        labels: {severity: info}
        annotations:
          summary: A change of the setting {{ $labels.setting }} waits for a restart
          runbook_url: docs/runbooks.md#musterrestartneeded
