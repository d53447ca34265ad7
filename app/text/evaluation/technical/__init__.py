"""The further tables, for a reviewer or an analyst."""
