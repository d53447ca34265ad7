"""Storage: the schema, its migrations, and one function for each user action. No Qt."""
