"""The window, the reports and the command line."""
