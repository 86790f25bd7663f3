"""Spending a judge's budget where it counts, and knowing how far to trust the result."""
