apiVersion: 1
providers:
  - name: sidescore
    folder: sidescore
    type: file
    options:
      path: /var/lib/grafana/dashboards/sidescore
