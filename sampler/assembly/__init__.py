"""Gathering the steps of a trace, and making an Interaction of them."""
