"""The right-hand side of the form."""
