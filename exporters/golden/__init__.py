"""Golden cases: production failures, kept as regression tests."""
