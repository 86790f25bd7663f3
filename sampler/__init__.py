"""Traces in, redacted and weighted Interactions out."""
