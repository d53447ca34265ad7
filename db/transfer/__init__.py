"""Records on their way into a clinic or out of it."""
