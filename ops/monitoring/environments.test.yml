# Several environments in one Prometheus.
rule_files: [alerts.yml]
evaluation_interval: 1h

tests:
  - name: A healthy staging or shadow does not hide that production is down
    interval: 1h
    input_series:
      - series: chessboard_ready{job="production"}
        values: 1 stale
      - series: up{job="production"}
        values: 1 0x30
      - series: chessboard_ready{job="staging"}
        values: 1x30
      - series: chessboard_ready{job="production", environment="shadow"}
        values: 1x30
    alert_rule_test:
      - {alertname: ChessboardDown, eval_time: 0h, exp_alerts: []}
      - &down
        alertname: ChessboardDown
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: critical, job: production}
            exp_annotations: &no-copy
              summary: No copy of the service is up and consuming.
              runbook_url: docs/runbooks.md#a-dependency-is-down
      - {<<: *down, eval_time: 30h}

  - name: Pods that are gone alert for a day, and then count as retired
    interval: 1h
    input_series:
      - series: chessboard_ready{job="pods", namespace="trial"}
        values: 1 stale
      - series: chessboard_ready{job="pods", namespace="production"}
        values: 1x30
    alert_rule_test:
      - alertname: ChessboardDown
        eval_time: 23h
        exp_alerts:
          - {exp_labels: {severity: critical, job: pods, namespace: trial}, exp_annotations: *no-copy}
      - {alertname: ChessboardDown, eval_time: 26h, exp_alerts: []}

  - name: A service that was never seen is down, and an API that was never run is not
    interval: 1h
    alert_rule_test:
      - alertname: ChessboardDown
        eval_time: 1h
        exp_alerts: [{exp_labels: {severity: critical}, exp_annotations: *no-copy}]
      - {alertname: ChessboardApiDown, eval_time: 1h, exp_alerts: []}

  - name: A fault names its environment, and a busy one does not hide a silent one
    interval: 1h
    input_series:
      - series: chessboard_crm_silence_seconds{environment="production"}
        values: "3600"
      - series: chessboard_crm_silence_seconds{environment="staging"}
        values: "1"
    alert_rule_test:
      - alertname: ChessboardCrmSilent
        eval_time: 0h
        exp_alerts:
          - exp_labels: {severity: warning, environment: production}
            exp_annotations:
              summary: No CRM event has come for half an hour.
              runbook_url: docs/runbooks.md#the-crm-is-silent

  - name: The API is down when its environment's last copy is
    interval: 1h
    input_series:
      - series: chessboard_api_up{job="api", instance="a"}
        values: 1 stale
      - series: chessboard_api_up{job="api", instance="b"}
        values: 1x2 stale
      - series: chessboard_api_up{job="staging-api"}
        values: 1x4
    alert_rule_test:
      - {alertname: ChessboardApiDown, eval_time: 2h, exp_alerts: []}
      - alertname: ChessboardApiDown
        eval_time: 4h
        exp_alerts:
          - exp_labels: {severity: critical, job: api}
            exp_annotations:
              summary: No copy of the API is up.
              runbook_url: docs/runbooks.md#the-api-is-failing
