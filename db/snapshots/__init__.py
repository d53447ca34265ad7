"""Backups as files: writing one, naming it, finding it again, pruning. None of it needs a sign-in."""
