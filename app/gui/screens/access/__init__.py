"""Getting into a clinic, and keeping others out: first run, sign-in, recovery, the lock."""
