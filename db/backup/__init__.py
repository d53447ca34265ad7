"""Writing, reading and restoring backups."""
