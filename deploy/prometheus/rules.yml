# No rule names a job, so they work however the sidecar is scraped.
# `runbook` is a section of the project's docs.
groups:
  - name: sidescore.records
    rules:
      - record: job_scorer:sidescore_failures_per_verdict:ratio_rate1h
        expr: |
          sum without (instance, pod, outcome) (rate(sidescore_weighted_scores_total{outcome="fail"}[1h]))
          /
          sum without (instance, pod, outcome) (rate(sidescore_weighted_scores_total{outcome=~"pass|fail"}[1h]))
      - record: job_slice_scorer:sidescore_failures_per_verdict:ratio_rate1h
        expr: |
          sum without (instance, pod, outcome) (rate(sidescore_slice_weighted_scores_total{outcome="fail"}[1h]))
          /
          sum without (instance, pod, outcome) (rate(sidescore_slice_weighted_scores_total{outcome=~"pass|fail"}[1h]))
      - record: job_scorer:sidescore_verdicts_per_interaction:ratio_rate1h
        expr: |
          sum without (instance, pod, outcome) (rate(sidescore_scores_total{outcome=~"pass|fail"}[1h]))
          / ignoring (scorer) group_left
          sum without (instance, pod) (rate(sidescore_interactions_total[1h]))
      - record: job:sidescore_latency_seconds:p95_rate5m
        expr: histogram_quantile(0.95, sum without (instance, pod) (rate(sidescore_latency_seconds_bucket[5m])))
      - record: job:sidescore_cost_dollars:increase1h
        expr: sum without (instance, pod) (increase(sidescore_cost_dollars_total[1h]))

  # The sidecar's drift watch decides, within its false-page budget. These rules only pass it on,
  # so they have no threshold and no `for`.
  - name: sidescore.drift
    rules:
      # The last value outlasts a missed scrape or a restart, and the 0 of a resolution ends it at once.
      - record: job_alert:sidescore_alert_firing:last10m
        expr: max without (instance, pod) (last_over_time(sidescore_alert_firing[10m])) == 1
      - alert: SidescoreQualityDropped
        expr: job_alert:sidescore_alert_firing:last10m{page="true", kind="score_drop"}
        labels: {severity: critical}
        annotations:
          summary: A scorer fails more answers than it used to.
          # A slice's value comes from traffic, and "<" would begin a Slack mention.
          description: &told >-
            {{ with printf "last_over_time(sidescore_alert_info{id=%q}[10m])" $labels.id | query }}
            {{- . | first | label "summary" | reReplaceAll "<" "‹" }}
            {{- with . | first | label "examples" }} Example traces: {{ . }}{{ end }}
            {{- end }}
          runbook: docs/runbook.md#sidescorequalitydropped
      - alert: SidescoreSkipsRose
        expr: job_alert:sidescore_alert_firing:last10m{page="true", kind="skip_rise"}
        labels: {severity: critical}
        annotations:
          summary: A scorer can judge fewer answers than it used to.
          description: *told
          runbook: docs/runbook.md#sidescoreskipsrose
      - alert: SidescoreErrorsRose
        expr: job_alert:sidescore_alert_firing:last10m{page="true", kind="error_rise"}
        labels: {severity: critical}
        annotations:
          summary: More of the app's requests fail than used to.
          description: *told
          runbook: docs/runbook.md#sidescoreerrorsrose
      - alert: SidescoreLatencyRose
        expr: job_alert:sidescore_alert_firing:last10m{page="true", kind="latency_rise"}
        labels: {severity: critical}
        annotations:
          summary: The app answers more slowly than it used to.
          description: *told
          runbook: docs/runbook.md#sidescorelatencyrose
      - alert: SidescoreCostRose
        expr: job_alert:sidescore_alert_firing:last10m{page="true", kind="cost_rise"}
        labels: {severity: critical}
        annotations:
          summary: Interactions cost more than they used to.
          description: *told
          runbook: docs/runbook.md#sidescorecostrose
      - alert: SidescoreFloorBreached
        expr: job_alert:sidescore_alert_firing:last10m{page="true", kind="floor"}
        labels: {severity: critical}
        annotations:
          summary: A score is past a floor that you set.
          description: *told
          runbook: docs/runbook.md#sidescorefloorbreached
      - alert: SidescoreTracesStopped
        expr: job_alert:sidescore_alert_firing:last10m{page="true", kind="traces_stopped"}
        labels: {severity: critical}
        annotations:
          summary: Traces have stopped coming.
          description: *told
          runbook: docs/runbook.md#sidescoretracesstopped
      - alert: SidescoreScoringStopped
        expr: job_alert:sidescore_alert_firing:last10m{page="true", kind="scoring_stopped"}
        labels: {severity: critical}
        annotations:
          summary: Traces come, but their text is not scored.
          description: *told
          runbook: docs/runbook.md#sidescorescoringstopped
      - alert: SidescoreJudgeMoved
        expr: job_alert:sidescore_alert_firing:last10m{page="true", kind="judge_moved"}
        labels: {severity: warning}
        annotations:
          summary: A judge now gives other verdicts on the same labelled traces.
          description: *told
          runbook: docs/runbook.md#sidescorejudgemoved
      - alert: SidescoreNotice
        expr: job_alert:sidescore_alert_firing:last10m{page="false"}
        labels: {severity: info}
        annotations:
          summary: The drift watch has something to tell, which needs no action now.
          description: Run `sidescore status` to read this {{ $labels.kind }} as {{ $labels.id }}.
          runbook: docs/runbook.md#sidescorenotice

  - name: sidescore.health
    rules:
      - alert: SidescoreDown
        expr: up == 0 and on (job, instance) last_over_time(sidescore_build_info[1d])
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A sidecar does not answer, so its traffic is not watched.
          description: Prometheus cannot scrape {{ $labels.instance }}.
          runbook: docs/runbook.md#sidescoredown
      - alert: SidescoreMissing
        expr: |
          (max by (job) (last_over_time(sidescore_build_info[1d])) unless on (job) up)
          or absent(last_over_time(sidescore_build_info[1d]))
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: Prometheus has no sidecar to scrape.
          description: No sidecar is scraped{{ with $labels.job }} in job {{ . }}{{ end }}.
          runbook: docs/runbook.md#sidescoremissing
      - alert: SidescoreNotStoring
        expr: time() - max_over_time(sidescore_last_round_timestamp_seconds[5m]) > 360
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A sidecar cannot store scores, so no alert can fire.
          description: '{{ $labels.instance }} has finished no round of work for over 5 minutes.'
          runbook: docs/runbook.md#sidescorenotstoring
      - alert: SidescoreOverloaded
        expr: increase(sidescore_rejected_requests_total{reason="overloaded"}[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A sidecar is turning traces away for lack of room.
          description: '{{ $labels.instance }} has been answering 503 for 10 minutes.'
          runbook: docs/runbook.md#sidescoreoverloaded
      - alert: SidescoreRequestsRejected
        expr: increase(sidescore_rejected_requests_total{reason!="overloaded"}[10m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A sender's requests are refused for good.
          description: '{{ $labels.instance }} keeps refusing requests as {{ $labels.reason }}.'
          runbook: docs/runbook.md#sidescorerequestsrejected
      - alert: SidescoreSpansLost
        expr: |
          (sum without (reason) (rate(sidescore_rejected_spans_total[15m])) + rate(sidescore_late_spans_total[15m]))
          /
          (sum without (reason) (rate(sidescore_rejected_spans_total[15m])) + rate(sidescore_spans_total[15m]))
          > 0.05
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Many spans are unreadable or too late to be scored.
          description: '{{ $labels.instance }} cannot use {{ $value | humanizePercentage }} of its spans.'
          runbook: docs/runbook.md#sidescorespanslost
      - alert: SidescoreScorerFailing
        expr: |
          sum without (outcome) (rate(sidescore_scores_total{outcome="error"}[15m]))
          /
          sum without (outcome) (rate(sidescore_scores_total[15m]))
          > 0.05
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: A scorer ends in errors.
          description: '{{ $labels.scorer }} ends in an error for {{ $value | humanizePercentage }} of its scores on {{ $labels.instance }}.'
          runbook: docs/runbook.md#sidescorescorerfailing
      - alert: SidescoreKafkaFailing
        expr: min_over_time(sidescore_kafka_failing[5m]) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A sidecar cannot read Kafka.
          description: '{{ $labels.instance }} cannot read its topics.'
          runbook: docs/runbook.md#sidescorekafkafailing
      - alert: SidescoreKafkaLagging
        expr: min_over_time(sidescore_kafka_lag_records[10m]) > 1000 and deriv(sidescore_kafka_lag_records[10m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A sidecar is falling behind Kafka.
          description: '{{ $labels.instance }} is at least {{ $value | humanize }} records behind, and losing ground.'
          runbook: docs/runbook.md#sidescorekafkalagging
      - alert: SidescoreKafkaRecordsRejected
        expr: increase(sidescore_rejected_kafka_records_total[10m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A topic holds records that a sidecar cannot use.
          description: '{{ $labels.instance }} keeps passing over records as {{ $labels.reason }}.'
          runbook: docs/runbook.md#sidescorekafkarecordsrejected
      - alert: SidescoreWebhookFailing
        expr: min_over_time(sidescore_webhook_waiting_alerts[5m]) > 0 or increase(sidescore_webhook_dropped_alerts_total[30m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Alerts do not reach the webhook.
          description: '{{ $labels.instance }} has alerts that it could not post.'
          runbook: docs/runbook.md#sidescorewebhookfailing
      - alert: SidescoreEventsDropped
        expr: increase(sidescore_dropped_events_total[10m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Evaluation events do not reach their endpoint.
          description: '{{ $labels.instance }} keeps dropping evaluation events.'
          runbook: docs/runbook.md#sidescoreeventsdropped
      - alert: SidescoreJudgeFailing
        expr: min_over_time(sidescore_judge_failing[5m]) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A judge does not answer.
          description: '{{ $labels.instance }} gets no answer from judge {{ $labels.judge }}.'
          runbook: docs/runbook.md#sidescorejudgefailing
