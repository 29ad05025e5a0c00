"""What `seamline analyse` does with a file, with no database, settings or data folder."""
