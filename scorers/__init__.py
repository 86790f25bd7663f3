"""Interaction in, Score out."""
