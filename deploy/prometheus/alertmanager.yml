# Routes for the rules in rules.yml. Add your own integration to each receiver, such as
#   webhook_configs: [{url: "https://...", send_resolved: true}]
route:
  receiver: notices
  # Replicas give one problem different ids, so the id is left out.
  group_by: [alertname, job, kind, scorer, slice]
  group_wait: 10s
  group_interval: 1m
  repeat_interval: 24h
  routes:
    - receiver: pages
      matchers: [severity="critical"]
      repeat_interval: 4h

receivers:
  - name: pages
  - name: notices
