"""Clients and their records."""
