"""REST for reporting tools."""
