"""What each of `core.records.cohort.SEXES` is called. A file may bring in others, which stay as they are."""

SEXES = {"": "Not recorded", "F": "Female", "M": "Male", "X": "Other"}
