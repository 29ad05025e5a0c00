"""The REST endpoints that take files."""
