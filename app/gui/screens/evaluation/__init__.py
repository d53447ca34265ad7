"""The supervisor's screen: evaluating the methods, and publishing a reference."""
