"""What every screen is made of: the theme, inputs, tables, charts and background jobs."""
