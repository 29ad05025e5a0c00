"""Running an installation: its health, backups and checks."""
