"""Made-up clients: one row each, or whole histories."""
