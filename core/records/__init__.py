"""Clients' histories: their types, validity, identity, episodes and outcomes."""
