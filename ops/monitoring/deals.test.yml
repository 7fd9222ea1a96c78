# promtool test rules deals.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: Only the consumer whose deliveries take over five minutes alerts
    interval: 1m
    input_series:
      - series: chessboard_delivery_delay_seconds_bucket{consumer="notifications", le="300"}
        values: 0+90x10
      - series: chessboard_delivery_delay_seconds_bucket{consumer="notifications", le="3600"}
        values: 0+100x10
      - series: chessboard_delivery_delay_seconds_bucket{consumer="notifications", le="+Inf"}
        values: 0+100x10
      - series: chessboard_delivery_delay_seconds_bucket{consumer="messenger", le="300"}
        values: 0+100x10
      - series: chessboard_delivery_delay_seconds_bucket{consumer="messenger", le="3600"}
        values: 0+100x10
      - series: chessboard_delivery_delay_seconds_bucket{consumer="messenger", le="+Inf"}
        values: 0+100x10
    alert_rule_test:
      - {alertname: ChessboardDeliveryOverSla, eval_time: 2m, exp_alerts: []}
      - alertname: ChessboardDeliveryOverSla
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, consumer: notifications}
            exp_annotations:
              summary: The notifications consumer's p99 of delay is over the SLA of 5 min.
              runbook_url: docs/runbooks.md#notifications-or-cards-are-late

  - name: An unknown value alerts for an hour
    interval: 1m
    input_series:
      - series: chessboard_unknown_enums_total{consumer="messenger"}
        values: 0x4 1x70
    alert_rule_test:
      - {alertname: ChessboardUnknownEnum, eval_time: 4m, exp_alerts: []}
      - alertname: ChessboardUnknownEnum
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: info, consumer: messenger}
            exp_annotations:
              summary: The messenger consumer meets enum values that it does not know.
              runbook_url: docs/runbooks.md#people-get-neutral-texts
      - {alertname: ChessboardUnknownEnum, eval_time: 70m, exp_alerts: []}
