"""What the routes in remember."""
