"""Whether the context supports each claim of the answer."""
