"""What the other methods learned, on the screen and in the report."""
