"""The words of cohort files: reading one, importing it, and what goes in its columns."""
