apiVersion: 1
datasources:
  - name: Prometheus
    uid: sidescore-prometheus
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    jsonData:
      timeInterval: 15s
      # To open an exemplar's trace in your tracing backend:
      # exemplarTraceIdDestinations: [{name: trace_id, datasourceUid: YOUR_TRACES}]
