"""Whether the answer is well formed."""
