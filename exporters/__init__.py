"""Scores out: the store, Prometheus, drift alerts and golden cases."""
