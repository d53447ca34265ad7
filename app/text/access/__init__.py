"""Signing in, accounts, keys and a client's rights."""
