"""Base rates, tests and decisions.

A case is someone who has what a test looks for. Typed numbers stay exact fractions, so a tie is a tie.
"""
