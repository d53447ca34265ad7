"""A cohort on its way out, as a file that reads back the same."""
