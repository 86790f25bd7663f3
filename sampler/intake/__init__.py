"""Ways in: OTLP requests, Kafka records and files."""
