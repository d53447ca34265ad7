"""Instruments: their items, scales and rule, and the answers given on them."""
