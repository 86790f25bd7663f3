# promtool test rules deploy/prometheus/rules.test.yml
rule_files: [rules.yml]
evaluation_interval: 1m

tests:
  - name: a drift alert fires at once, outlasts a move to a new pod, and resolves at once
    interval: 1m
    input_series:
      - series: sidescore_alert_firing{job="s", instance="a", id="7f", kind="score_drop", page="true", scorer="tone", slice="route=<!here>"}
        values: _ 1 1 stale
      - series: sidescore_alert_info{job="s", instance="a", id="7f", summary="tone fails in route=<!here>.", examples="aa bb"}
        values: _ 1 1 stale
      - series: sidescore_alert_firing{job="s", instance="b", id="7f", kind="score_drop", page="true", scorer="tone", slice="route=<!here>"}
        values: _x7 1x9 0x5
      - series: sidescore_alert_info{job="s", instance="b", id="7f", summary="tone fails in route=<!here>.", examples="aa bb"}
        values: _x7 1x15
    alert_rule_test:
      - {eval_time: 0m, alertname: SidescoreQualityDropped}
      - eval_time: 1m
        alertname: SidescoreQualityDropped
        exp_alerts: &one_page
          - exp_labels: {severity: critical, job: s, id: 7f, kind: score_drop, page: "true", scorer: tone, slice: route=<!here>}
            exp_annotations:
              summary: A scorer fails more answers than it used to.
              description: "tone fails in route=‹!here>. Example traces: aa bb"
              runbook: docs/runbook.md#sidescorequalitydropped
      - {eval_time: 5m, alertname: SidescoreQualityDropped, exp_alerts: *one_page}
      - {eval_time: 8m, alertname: SidescoreQualityDropped, exp_alerts: *one_page}
      - {eval_time: 16m, alertname: SidescoreQualityDropped, exp_alerts: *one_page}
      - {eval_time: 17m, alertname: SidescoreQualityDropped}

  - name: each kind has its own alert, and information never pages
    interval: 1m
    input_series:
      - {series: 'sidescore_alert_firing{kind="skip_rise", page="true"}', values: "1"}
      - {series: 'sidescore_alert_firing{kind="error_rise", page="true"}', values: "1"}
      - {series: 'sidescore_alert_firing{kind="latency_rise", page="true"}', values: "1"}
      - {series: 'sidescore_alert_firing{kind="cost_rise", page="true"}', values: "1"}
      - {series: 'sidescore_alert_firing{kind="floor", page="true"}', values: "1"}
      - {series: 'sidescore_alert_firing{kind="traces_stopped", page="true"}', values: "1"}
      - {series: 'sidescore_alert_firing{kind="scoring_stopped", page="true"}', values: "1"}
      - {series: 'sidescore_alert_firing{kind="judge_moved", page="true"}', values: "1"}
      - {series: 'sidescore_alert_firing{kind="score_drop", page="false"}', values: "1"}
      - {series: 'sidescore_alert_firing{kind="topic_shift", page="false"}', values: "1"}
    promql_expr_test:
      - expr: max by (alertname, severity, kind) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="SidescoreSkipsRose", severity="critical", kind="skip_rise"}', value: 1}
          - {labels: '{alertname="SidescoreErrorsRose", severity="critical", kind="error_rise"}', value: 1}
          - {labels: '{alertname="SidescoreLatencyRose", severity="critical", kind="latency_rise"}', value: 1}
          - {labels: '{alertname="SidescoreCostRose", severity="critical", kind="cost_rise"}', value: 1}
          - {labels: '{alertname="SidescoreFloorBreached", severity="critical", kind="floor"}', value: 1}
          - {labels: '{alertname="SidescoreTracesStopped", severity="critical", kind="traces_stopped"}', value: 1}
          - {labels: '{alertname="SidescoreScoringStopped", severity="critical", kind="scoring_stopped"}', value: 1}
          - {labels: '{alertname="SidescoreJudgeMoved", severity="warning", kind="judge_moved"}', value: 1}
          - {labels: '{alertname="SidescoreNotice", severity="info", kind="score_drop"}', value: 1}
          - {labels: '{alertname="SidescoreNotice", severity="info", kind="topic_shift"}', value: 1}

  - name: a healthy sidecar with a missed scrape and a few mishaps is quiet
    interval: 1m
    input_series:
      - {series: 'sidescore_build_info{job="s", instance="a"}', values: "1x9 stale 1x50"}
      - {series: 'up{job="s", instance="a"}', values: "1x9 0 1x50"}
      - {series: 'up{job="other", instance="z"}', values: "0x60"}
      - {series: 'sidescore_last_round_timestamp_seconds', values: "0+60x9 stale 0 720+60x50"}
      - {series: 'sidescore_rejected_requests_total{reason="overloaded"}', values: "0x9 40x50"}
      - {series: 'sidescore_rejected_requests_total{reason="undecodable"}', values: "0x9 1x50"}
      - {series: 'sidescore_spans_total', values: "0+1000x60"}
      - {series: 'sidescore_late_spans_total', values: "0+10x60"}
      - {series: 'sidescore_rejected_spans_total{reason="unreadable"}', values: "0+10x60"}
      - {series: 'sidescore_scores_total{scorer="tone", outcome="fail"}', values: "0+100x60"}
      - {series: 'sidescore_scores_total{scorer="tone", outcome="error"}', values: "0+1x60"}
      - {series: 'sidescore_kafka_failing', values: "0x9 1 1 0x50"}
      - {series: 'sidescore_kafka_lag_records', values: "900000-10000x60"}
      - {series: 'sidescore_rejected_kafka_records_total{reason="undecodable"}', values: "0x9 1x50"}
      - {series: 'sidescore_webhook_waiting_alerts', values: "0x9 1 1 0x50"}
      - {series: 'sidescore_dropped_events_total', values: "0x9 512x50"}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[1h])
        eval_time: 60m

  - name: a sidecar that stops answering is down, and nothing else
    interval: 1m
    input_series:
      - {series: 'sidescore_build_info{job="s", instance="a"}', values: "1x9 stale"}
      - {series: 'up{job="s", instance="a"}', values: "1x9 0x50"}
      - {series: 'sidescore_last_round_timestamp_seconds', values: "0+60x9 stale"}
    promql_expr_test:
      - expr: &firing max by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 14m
      - expr: *firing
        eval_time: 16m
        exp_samples:
          - {labels: '{alertname="SidescoreDown"}', value: 1}
      - expr: *firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="SidescoreDown"}', value: 1}

  - name: a job that loses its targets is missing
    interval: 1m
    input_series:
      - {series: 'sidescore_build_info{job="s", instance="a"}', values: "1x9 stale"}
      - {series: 'up{job="s", instance="a"}', values: "1x9 stale"}
    promql_expr_test:
      - expr: *firing
        eval_time: 24m
      - expr: *firing
        eval_time: 26m
        exp_samples:
          - {labels: '{alertname="SidescoreMissing"}', value: 1}

  - name: a pod that is replaced is not
    interval: 1m
    input_series:
      - {series: 'sidescore_build_info{job="s", instance="a"}', values: "1x9 stale"}
      - {series: 'up{job="s", instance="a"}', values: "1x9 stale"}
      - {series: 'sidescore_build_info{job="s", instance="b"}', values: "_x12 1x50"}
      - {series: 'up{job="s", instance="b"}', values: "_x12 1x50"}
    promql_expr_test:
      - expr: *firing
        eval_time: 40m

  - name: a sidecar that was never scraped is missing
    interval: 1m
    input_series:
      - {series: 'up{job="s", instance="a"}', values: "0x60"}
    promql_expr_test:
      - expr: *firing
        eval_time: 16m
        exp_samples:
          - {labels: '{alertname="SidescoreMissing"}', value: 1}

  - name: lasting troubles each raise their alert
    interval: 1m
    input_series:
      - {series: 'sidescore_build_info{job="s", instance="a"}', values: "1x60"}
      - {series: 'up{job="s", instance="a"}', values: "1x60"}
      - {series: 'sidescore_last_round_timestamp_seconds', values: "0+60x9 0x50"}
      - {series: 'sidescore_rejected_requests_total{reason="overloaded"}', values: "0+5x60"}
      - {series: 'sidescore_rejected_requests_total{reason="unauthorized"}', values: "0+1x60"}
      - {series: 'sidescore_spans_total', values: "0+1000x60"}
      - {series: 'sidescore_late_spans_total', values: "0+30x60"}
      - {series: 'sidescore_rejected_spans_total{reason="unreadable"}', values: "0+30x60"}
      - {series: 'sidescore_kafka_failing', values: "1x60"}
      - {series: 'sidescore_kafka_lag_records', values: "0+5000x60"}
      - {series: 'sidescore_rejected_kafka_records_total{reason="undecodable"}', values: "0+1x60"}
      - {series: 'sidescore_webhook_waiting_alerts', values: "1x60"}
      - {series: 'sidescore_dropped_events_total', values: "0+512x60"}
      - {series: 'sidescore_judge_failing{judge="main"}', values: "1x60"}
    promql_expr_test:
      - expr: *firing
        eval_time: 4m
      - expr: *firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="SidescoreNotStoring"}', value: 1}
          - {labels: '{alertname="SidescoreOverloaded"}', value: 1}
          - {labels: '{alertname="SidescoreRequestsRejected"}', value: 1}
          - {labels: '{alertname="SidescoreSpansLost"}', value: 1}
          - {labels: '{alertname="SidescoreKafkaFailing"}', value: 1}
          - {labels: '{alertname="SidescoreKafkaLagging"}', value: 1}
          - {labels: '{alertname="SidescoreKafkaRecordsRejected"}', value: 1}
          - {labels: '{alertname="SidescoreWebhookFailing"}', value: 1}
          - {labels: '{alertname="SidescoreEventsDropped"}', value: 1}
          - {labels: '{alertname="SidescoreJudgeFailing"}', value: 1}

  - name: an alert that the webhook refuses is told
    interval: 1m
    input_series:
      - {series: 'sidescore_build_info{job="s", instance="a"}', values: "1x60"}
      - {series: 'up{job="s", instance="a"}', values: "1x60"}
      - {series: 'sidescore_webhook_waiting_alerts', values: "0x60"}
      - {series: 'sidescore_webhook_dropped_alerts_total', values: "0x9 1x50"}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="SidescoreWebhookFailing"}', value: 1}
      - expr: *firing
        eval_time: 45m

  - name: a failing scorer is named
    interval: 1m
    input_series:
      - {series: 'sidescore_scores_total{instance="a", scorer="claims", outcome="pass"}', values: "0+75x60"}
      - {series: 'sidescore_scores_total{instance="a", scorer="claims", outcome="error"}', values: "0+25x60"}
    alert_rule_test:
      - eval_time: 25m
        alertname: SidescoreScorerFailing
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, scorer: claims}
            exp_annotations:
              summary: A scorer ends in errors.
              description: claims ends in an error for 25% of its scores on a.
              runbook: docs/runbook.md#sidescorescorerfailing

  - name: records sum over replicas before dividing, and leave skips out
    interval: 1m
    input_series:
      - {series: 'sidescore_weighted_scores_total{instance="a", scorer="tone", outcome="fail"}', values: "0+60x70"}
      - {series: 'sidescore_weighted_scores_total{instance="b", scorer="tone", outcome="pass"}', values: "0+180x70"}
      - {series: 'sidescore_weighted_scores_total{instance="b", scorer="tone", outcome="skipped"}', values: "0+600x70"}
      - {series: 'sidescore_slice_weighted_scores_total{instance="a", value="/a", scorer="tone", outcome="fail"}', values: "0+60x70"}
      - {series: 'sidescore_slice_weighted_scores_total{instance="b", value="/a", scorer="tone", outcome="pass"}', values: "0+180x70"}
      - {series: 'sidescore_slice_weighted_scores_total{instance="b", value="/a", scorer="tone", outcome="skipped"}', values: "0+600x70"}
      - {series: 'sidescore_scores_total{instance="a", scorer="tone", outcome="pass"}', values: "0+30x70"}
      - {series: 'sidescore_scores_total{instance="a", scorer="tone", outcome="skipped"}', values: "0+30x70"}
      - {series: 'sidescore_interactions_total{instance="a"}', values: "0+240x70"}
      - {series: 'sidescore_cost_dollars_total{instance="a"}', values: "0+1x70"}
      - {series: 'sidescore_latency_seconds_bucket{instance="a", le="1.0"}', values: "0+0x70"}
      - {series: 'sidescore_latency_seconds_bucket{instance="a", le="2.0"}', values: "0+60x70"}
      - {series: 'sidescore_latency_seconds_bucket{instance="a", le="+Inf"}', values: "0+60x70"}
    promql_expr_test:
      - expr: round(job_scorer:sidescore_failures_per_verdict:ratio_rate1h * 1000)
        eval_time: 65m
        exp_samples: [{labels: '{scorer="tone"}', value: 250}]
      - expr: round(job_slice_scorer:sidescore_failures_per_verdict:ratio_rate1h * 1000)
        eval_time: 65m
        exp_samples: [{labels: '{scorer="tone", value="/a"}', value: 250}]
      - expr: round(job_scorer:sidescore_verdicts_per_interaction:ratio_rate1h * 1000)
        eval_time: 65m
        exp_samples: [{labels: '{scorer="tone"}', value: 125}]
      - expr: round(job:sidescore_latency_seconds:p95_rate5m * 1000)
        eval_time: 65m
        exp_samples: [{labels: '{}', value: 1950}]
      - expr: round(job:sidescore_cost_dollars:increase1h * 1000)
        eval_time: 65m
        exp_samples: [{labels: '{}', value: 60000}]
