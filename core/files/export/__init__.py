"""Files on their way out: a cohort, and a blank one to fill in."""
