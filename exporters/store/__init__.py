"""The DuckDB file that holds everything scored."""
