"""Importing the shop's own weld list."""
