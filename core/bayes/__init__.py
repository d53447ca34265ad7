"""Base rates, tests and decisions.

A case is someone who has what a test looks for. Typed numbers stay exact fractions, so a tie is a tie.
The modules here do the arithmetic; `topics` reads what was typed and puts the results into words.
"""
