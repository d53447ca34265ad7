"""What the window says of itself, whatever the screen."""

APPLIES_NEXT_TIME = "It applies on this computer, from the next time that RehabLens starts."
FAULT = "That was not finished, because of a fault in RehabLens ({kind}). What was saved is safe."
DATE_KEYS = "Year first. T types today, and Alt+↓ opens a calendar."
NOT_FINISHED = "Something went wrong in RehabLens, and this was not finished."
NO_PRINTER = "No printer is set up on this computer. Add one, or print a PDF elsewhere."
