"""The commands that sign in to a clinic."""
