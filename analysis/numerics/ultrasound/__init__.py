"""Ultrasonic scans: find echoes, place and size them, and suggest what made them."""
