"""How synthetic data is labelled."""

OPENING_DEMO = "Its clients are made up."
BADGE = "Synthetic data: nobody here is real."
ON_PAPER = "Synthetic data. These clients are made up, and the figures say nothing about real care."
COHORT_WRITTEN = "Wrote {clients} to {path}. None of them is a real person."
CLIENTS = "Synthetic data: these clients are made up."
