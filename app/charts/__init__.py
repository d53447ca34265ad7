"""Charts, described as plain values and painted alike on the screen and in reports."""
