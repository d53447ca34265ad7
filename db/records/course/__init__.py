"""A client's course as the method reads it: the history, its outcomes, its end and its validity."""
