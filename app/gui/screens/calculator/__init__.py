"""The calculator: base rates, several tests, cutting scores and decisions."""
