"""Seeded stand-ins for instruments. All that they make is marked as simulated."""
