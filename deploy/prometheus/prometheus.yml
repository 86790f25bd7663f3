# A whole Prometheus config. To use your own, copy the rule file and the scrape job into it.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - rules.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]

scrape_configs:
  - job_name: sidescore
    static_configs:
      - targets: ["sidescore:4318"]
