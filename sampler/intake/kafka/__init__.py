"""Kafka as a way in. The topic is the durable log, so nothing is spooled."""
