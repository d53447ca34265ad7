"""Correcting the clinic's instrument."""
