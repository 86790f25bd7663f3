"""Rebuilds the local scorers' weights. See docs/scorers.md."""
