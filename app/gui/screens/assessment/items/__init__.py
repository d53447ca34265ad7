"""The items of the form: a row for each, their scales, and help with the one in focus."""
