"""The pages and fragments through which files come in."""
