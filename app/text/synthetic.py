"""How synthetic data is labelled."""

LABEL = "Synthetic data"
BADGE = "Synthetic data: nobody here is real."
ON_PAPER = "Synthetic data. These clients are made up, and the figures say nothing about real care."
OPENING_DEMO = "Its clients are made up."
CLIENTS = "Synthetic data: these clients are made up."
COHORT_WRITTEN = "Wrote {clients} to {path}. None of them is a real person."


def clinic_title(name: str, synthetic: bool) -> str:
    return f"{name} (synthetic)" if synthetic else name
