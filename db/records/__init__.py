"""Clients and what is recorded of them."""
