"""Who is on whose caseload, and what is due for them."""
