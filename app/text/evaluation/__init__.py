"""What is said of an evaluation. `pages.py` lists it all, for the screen, the reports and the command."""
