"""How synthetic data is labelled."""

from dataclasses import replace

from core.sheets import Sheet

LABEL = "Synthetic data"
BADGE = "Synthetic data: nobody here is real."
ON_PAPER = "Synthetic data. These clients are made up, and the figures say nothing about real care."
OPENING_DEMO = "Its clients are made up."
COHORT_WRITTEN = "Wrote {clients} to {path}. None of them is a real person."


def clinic_title(name: str, synthetic: bool) -> str:
    return f"{name} (synthetic)" if synthetic else name


def as_synthetic(sheet: Sheet, heading: str = "Data") -> Sheet:
    """On every row, since rows are passed on without the rest."""
    return replace(sheet, columns=[*sheet.columns, heading], rows=[[*row, "synthetic"] for row in sheet.rows])
