"""Scorers that ask a language model. They cost money, so they run apart from the local panel."""
