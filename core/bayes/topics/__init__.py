"""The calculator's topics. Each reads entries into a result, and describes that result as Findings."""
