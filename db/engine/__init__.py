"""SQLite and PostgreSQL, the key that encrypts, rows in bulk, and their errors."""
