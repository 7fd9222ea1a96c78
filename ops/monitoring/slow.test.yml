# The alerts that take hours. Evaluating every rule each minute for that long would take seconds.
rule_files: [alerts.yml]
evaluation_interval: 1h

tests:
  - name: A forgotten pause alerts
    interval: 1h
    input_series:
      - series: chessboard_paused
        values: 1 1 0
    alert_rule_test:
      - {alertname: ChessboardPaused, eval_time: 0h, exp_alerts: []}
      - alertname: ChessboardPaused
        eval_time: 1h
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Reading has been paused for an hour, so the board may offer sold flats.
              runbook_url: docs/runbooks.md#the-crm-sent-wrong-events
      - {alertname: ChessboardPaused, eval_time: 2h, exp_alerts: []}

  - name: A forgotten pause of the sweep alerts
    interval: 1h
    input_series:
      - series: chessboard_sweep_paused
        values: 1x6 0
    alert_rule_test:
      - {alertname: ChessboardSweepPaused, eval_time: 5h, exp_alerts: []}
      - alertname: ChessboardSweepPaused
        eval_time: 6h
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The sweep has been paused for six hours.
              runbook_url: docs/runbooks.md#the-crm-is-silent
      - {alertname: ChessboardSweepPaused, eval_time: 7h, exp_alerts: []}

  - name: A missed nightly reconciliation alerts
    interval: 1h
    input_series:
      - series: chessboard_reconciliation_timestamp_seconds
        values: 0x27
    alert_rule_test:
      - {alertname: ChessboardReconciliationOverdue, eval_time: 26h, exp_alerts: []}
      - alertname: ChessboardReconciliationOverdue
        eval_time: 27h
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No reconciliation with the CRM has finished for 26 hours.
              runbook_url: docs/runbooks.md#the-board-differs-from-the-crm
