"""A file's rows set against each other: what belongs together, and what cannot be."""
