"""A support bot whose answers go wrong on one route, traced into a real sidecar."""
