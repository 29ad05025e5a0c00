"""The scan and radiograph viewers."""
