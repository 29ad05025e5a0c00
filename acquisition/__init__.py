"""Ways in: uploads, readers, the inbox, the watch folder and live capture."""
