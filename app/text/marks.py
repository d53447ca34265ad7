"""Yes, no and not known, as signs that do not rest on colour."""

MARKS = {True: "✓", False: "✗", None: "○"}
