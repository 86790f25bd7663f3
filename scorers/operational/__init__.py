"""Scorers that need no text, and so score every interaction."""
