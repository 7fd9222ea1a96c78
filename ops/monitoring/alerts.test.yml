# promtool test rules alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: Dead letters alert once for two copies, until they are dealt with
    interval: 1m
    input_series:
      - series: chessboard_open_dead_letters{instance="a", consumer="chessboard"}
        values: 0 0 3 3 3 0
      - series: chessboard_open_dead_letters{instance="b", consumer="chessboard"}
        values: 0 0 3 3 3 0
    alert_rule_test:
      - {alertname: ChessboardDeadLetters, eval_time: 1m, exp_alerts: []}
      - alertname: ChessboardDeadLetters
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: warning, consumer: chessboard}
            exp_annotations:
              summary: The chessboard consumer has 3 open dead letters.
              runbook_url: docs/runbooks.md#dead-letters-are-piling-up
      - {alertname: ChessboardDeadLetters, eval_time: 5m, exp_alerts: []}

  - name: The first hold mismatch alerts, and the alert ends
    interval: 1m
    input_series:
      - series: chessboard_crm_hold_mismatch_total
        values: 0x20 1x20
    alert_rule_test:
      - {alertname: ChessboardHoldMismatch, eval_time: 20m, exp_alerts: []}
      - alertname: ChessboardHoldMismatch
        eval_time: 21m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: CHESSBOARD_PROPERTY_OBJECT_HOLD_MISMATCH, an event met another deal's hold.
              runbook_url: docs/runbooks.md#a-flat-is-stuck-on-hold
      - {alertname: ChessboardHoldMismatch, eval_time: 40m, exp_alerts: []}

  - name: A hold mismatch before the first scrape alerts
    interval: 1m
    input_series:
      - series: chessboard_crm_hold_mismatch_total
        values: _ _ 1x20
    alert_rule_test:
      - alertname: ChessboardHoldMismatch
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: CHESSBOARD_PROPERTY_OBJECT_HOLD_MISMATCH, an event met another deal's hold.
              runbook_url: docs/runbooks.md#a-flat-is-stuck-on-hold
      - {alertname: ChessboardHoldMismatch, eval_time: 20m, exp_alerts: []}

  - name: A restart is no hold mismatch
    interval: 1m
    input_series:
      - series: chessboard_crm_hold_mismatch_total
        values: 4x20 0x10
    alert_rule_test:
      - {alertname: ChessboardHoldMismatch, eval_time: 25m, exp_alerts: []}

  - name: Two events in a hundred over 5 s break the SLA
    interval: 1m
    input_series:
      - series: chessboard_crm_lag_seconds_bucket{le="5"}
        values: 0+980x10
      - series: chessboard_crm_lag_seconds_bucket{le="10"}
        values: 0+1000x10
      - series: chessboard_crm_lag_seconds_bucket{le="+Inf"}
        values: 0+1000x10
    alert_rule_test:
      - {alertname: ChessboardLagOverSla, eval_time: 2m, exp_alerts: []}
      - alertname: ChessboardLagOverSla
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The p99 of lag is over the SLA of 5 s.
              runbook_url: docs/runbooks.md#lag-is-over-the-sla

  - name: A pause silences the alerts about lag, in its own environment
    interval: 1m
    input_series:
      - series: chessboard_paused
        values: 1x5
      - series: chessboard_crm_lag_seconds_bucket{le="10"}
        values: 0+1000x5
      - series: chessboard_crm_lag_seconds_bucket{le="+Inf"}
        values: 0+1000x5
      - series: chessboard_barrier_age_seconds
        values: 100x5
      - series: chessboard_crm_silence_seconds
        values: 2000x5
      - series: chessboard_crm_silence_seconds{environment="other"}
        values: 2000x5
    alert_rule_test:
      - {alertname: ChessboardLagOverSla, eval_time: 5m, exp_alerts: []}
      - {alertname: ChessboardBarrierStuck, eval_time: 5m, exp_alerts: []}
      - alertname: ChessboardCrmSilent
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, environment: other}
            exp_annotations:
              summary: No CRM event has come for half an hour.
              runbook_url: docs/runbooks.md#the-crm-is-silent

  - name: One event in two hundred over 5 s does not
    interval: 1m
    input_series:
      - series: chessboard_crm_lag_seconds_bucket{le="5"}
        values: 0+995x10
      - series: chessboard_crm_lag_seconds_bucket{le="10"}
        values: 0+1000x10
      - series: chessboard_crm_lag_seconds_bucket{le="+Inf"}
        values: 0+1000x10
    alert_rule_test:
      - {alertname: ChessboardLagOverSla, eval_time: 10m, exp_alerts: []}

  - name: The service is down when no copy is both up and ready
    interval: 1m
    input_series:
      - series: chessboard_ready{instance="a"}
        values: 1 stale
      - series: chessboard_ready{instance="b"}
        values: 1x4 0x4
    alert_rule_test:
      - {alertname: ChessboardDown, eval_time: 4m, exp_alerts: []}
      - {alertname: ChessboardDown, eval_time: 5m, exp_alerts: []}
      - alertname: ChessboardDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No copy of the service is up and consuming.
              runbook_url: docs/runbooks.md#a-dependency-is-down

  - name: One fault passes, and lasting faults alert
    interval: 1m
    input_series:
      - series: chessboard_faults_total
        values: 0 1x9 2+1x9
    alert_rule_test:
      - {alertname: ChessboardDependencyDown, eval_time: 2m, exp_alerts: []}
      - {alertname: ChessboardDependencyDown, eval_time: 5m, exp_alerts: []}
      - alertname: ChessboardDependencyDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Calls to Postgres or Kafka keep failing.
              runbook_url: docs/runbooks.md#a-dependency-is-down

  - name: An outbox that ages is stuck
    interval: 1m
    input_series:
      - series: chessboard_outbox_age_seconds
        values: 0 2 2 60+60x3
    alert_rule_test:
      - {alertname: ChessboardOutboxStuck, eval_time: 3m, exp_alerts: []}
      - alertname: ChessboardOutboxStuck
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The oldest unsent message is 2m 0s old.
              runbook_url: docs/runbooks.md#the-outbox-is-stuck

  - name: Refused messages alert
    interval: 1m
    input_series:
      - series: chessboard_outbox_refused{instance="a"}
        values: 0 0 2x3
      - series: chessboard_outbox_refused{instance="b"}
        values: 0 0 2x3
    alert_rule_test:
      - {alertname: ChessboardOutboxRefused, eval_time: 1m, exp_alerts: []}
      - alertname: ChessboardOutboxRefused
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Kafka refuses 2 outgoing messages.
              runbook_url: docs/runbooks.md#the-outbox-is-stuck

  - name: The barrier is stuck when it opens in no copy
    interval: 1m
    input_series:
      - series: chessboard_barrier_age_seconds{instance="a", consumer="chessboard"}
        values: 0+60x10
      - series: chessboard_barrier_age_seconds{instance="b", consumer="chessboard"}
        values: 0x4 60+60x5
    alert_rule_test:
      - {alertname: ChessboardBarrierStuck, eval_time: 5m, exp_alerts: []}
      - alertname: ChessboardBarrierStuck
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical, consumer: chessboard}
            exp_annotations:
              summary: The chessboard consumer has not caught up for 4m 0s.
              runbook_url: docs/runbooks.md#the-barrier-is-stuck

  - name: An actor that stays down alerts, and one that restarts does not
    interval: 1m
    input_series:
      - series: chessboard_actor_down{actor="supervisor"}
        values: 0 1 1 1 0
      - series: chessboard_actor_down{actor="shard-0"}
        values: 0 0 1 0 0
    alert_rule_test:
      - alertname: ChessboardActorDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, actor: supervisor}
            exp_annotations:
              summary: The actor supervisor does not answer.
              runbook_url: docs/runbooks.md#a-dependency-is-down
      - {alertname: ChessboardActorDown, eval_time: 4m, exp_alerts: []}

  - name: Lost offsets alert for an hour
    interval: 1m
    input_series:
      - series: chessboard_offsets_lost_total
        values: 0x4 1x70
    alert_rule_test:
      - {alertname: ChessboardOffsetsLost, eval_time: 4m, exp_alerts: []}
      - alertname: ChessboardOffsetsLost
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Kafka deleted events before they were read.
              runbook_url: docs/runbooks.md#offsets-were-lost
      - {alertname: ChessboardOffsetsLost, eval_time: 70m, exp_alerts: []}

  - name: Offsets lost before the first scrape alert
    interval: 1m
    input_series:
      - series: chessboard_offsets_lost_total
        values: 1x3
    alert_rule_test:
      - alertname: ChessboardOffsetsLost
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Kafka deleted events before they were read.
              runbook_url: docs/runbooks.md#offsets-were-lost

  - name: An event from the future alerts, and the alert ends
    interval: 1m
    input_series:
      - series: chessboard_crm_clock_ahead_total
        values: 0x20 1x20
    alert_rule_test:
      - {alertname: ChessboardCrmClockAhead, eval_time: 20m, exp_alerts: []}
      - alertname: ChessboardCrmClockAhead
        eval_time: 21m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The CRM sends events that are dated in the future.
              runbook_url: docs/runbooks.md#the-crm-clock-is-ahead
      - {alertname: ChessboardCrmClockAhead, eval_time: 40m, exp_alerts: []}

  - name: A concern alerts until it is dealt with
    interval: 1m
    input_series:
      - series: chessboard_open_concerns{kind="second-sale"}
        values: 0 0 2 2 0
    alert_rule_test:
      - {alertname: ChessboardNeedsAPerson, eval_time: 1m, exp_alerts: []}
      - alertname: ChessboardNeedsAPerson
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, kind: second-sale}
            exp_annotations:
              summary: A person has to deal with 2 of the kind second-sale.
              runbook_url: docs/runbooks.md#something-needs-a-person
      - {alertname: ChessboardNeedsAPerson, eval_time: 4m, exp_alerts: []}

  - name: A few swept reserves pass, and one swept booking alerts
    interval: 1m
    input_series:
      - series: chessboard_sweep_releases_total{status="Reserved"}
        values: 0x4 3x40
      - series: chessboard_sweep_releases_total{status="Booked"}
        values: 0x20 1x24
    alert_rule_test:
      - {alertname: ChessboardSweepReleases, eval_time: 10m, exp_alerts: []}
      - alertname: ChessboardSweepReleases
        eval_time: 21m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The sweep is freeing holds that the CRM did not release.
              runbook_url: docs/runbooks.md#the-sweep-is-freeing-holds
      - {alertname: ChessboardSweepReleases, eval_time: 40m, exp_alerts: []}

  - name: Half an hour without a CRM event alerts
    interval: 1m
    input_series:
      - series: chessboard_crm_silence_seconds
        values: 0+60x35 0
    alert_rule_test:
      - {alertname: ChessboardCrmSilent, eval_time: 30m, exp_alerts: []}
      - alertname: ChessboardCrmSilent
        eval_time: 31m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No CRM event has come for half an hour.
              runbook_url: docs/runbooks.md#the-crm-is-silent
      - {alertname: ChessboardCrmSilent, eval_time: 36m, exp_alerts: []}

  - name: Differences alert until a reconciliation leaves none
    interval: 1m
    input_series:
      - series: chessboard_reconciliation_differences
        values: 0 0 4 4 0
    alert_rule_test:
      - {alertname: ChessboardDiffersFromCrm, eval_time: 1m, exp_alerts: []}
      - alertname: ChessboardDiffersFromCrm
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The last reconciliation left 4 differences from the CRM.
              runbook_url: docs/runbooks.md#the-board-differs-from-the-crm
      - {alertname: ChessboardDiffersFromCrm, eval_time: 4m, exp_alerts: []}

  - name: One server error of the API passes, and lasting ones alert
    interval: 1m
    input_series:
      - series: chessboard_api_requests_total{route="getObject", status="503"}
        values: 0 1x9 2+1x9
    alert_rule_test:
      - {alertname: ChessboardApiFailing, eval_time: 6m, exp_alerts: []}
      - alertname: ChessboardApiFailing
        eval_time: 18m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The API keeps answering with server errors.
              runbook_url: docs/runbooks.md#the-api-is-failing

  - name: A rewind alerts for an hour
    interval: 1m
    input_series:
      - series: chessboard_rewinds_total
        values: 0x4 1x70
    alert_rule_test:
      - {alertname: ChessboardPostgresWentBack, eval_time: 4m, exp_alerts: []}
      - alertname: ChessboardPostgresWentBack
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Postgres lacked events that had been read, and may lack edits too.
              runbook_url: docs/runbooks.md#postgres-was-restored-or-failed-over
      - {alertname: ChessboardPostgresWentBack, eval_time: 70m, exp_alerts: []}

  - name: An overdue job alerts once for two copies, until it succeeds
    interval: 1m
    input_series:
      - series: chessboard_job_overdue{instance="a", task="sweep"}
        values: 0 1x4 0
      - series: chessboard_job_overdue{instance="b", task="sweep"}
        values: 0 1x4 0
      - series: chessboard_job_overdue{instance="a", task="relay"}
        values: 0 1 0x4
    alert_rule_test:
      - {alertname: ChessboardJobOverdue, eval_time: 2m, exp_alerts: []}
      - alertname: ChessboardJobOverdue
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, task: sweep}
            exp_annotations:
              summary: The background job "sweep" is overdue. `chessboard status` says why.
              runbook_url: docs/runbooks.md#a-background-job-is-overdue
      - {alertname: ChessboardJobOverdue, eval_time: 6m, exp_alerts: []}

  - name: Events that wait past their turn alert, unless reading is paused
    interval: 1m
    input_series:
      - series: chessboard_waits_overdue{consumer="chessboard"}
        values: 0 7x6
      - series: chessboard_paused
        values: 0x4 1x2
    alert_rule_test:
      - {alertname: ChessboardWaitsOverdue, eval_time: 2m, exp_alerts: []}
      - alertname: ChessboardWaitsOverdue
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, consumer: chessboard}
            exp_annotations:
              summary: The chessboard consumer has 7 waiting events that are past their turn.
              runbook_url: docs/runbooks.md#lag-is-over-the-sla
      - {alertname: ChessboardWaitsOverdue, eval_time: 6m, exp_alerts: []}
