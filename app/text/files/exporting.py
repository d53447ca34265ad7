"""What is said before and after an export."""

from pathlib import Path

from core.numbers import counted

ABOUT_EXPORTING = (
    "A de-identified file has no names, birth dates, notes or real ids, and its dates are shifted. Every"
    " export is recorded in the audit log."
)
IDENTIFYING = (
    "The file will hold real ids, names, birth dates and notes, and will not be encrypted. The audit log"
    " will record that you exported it."
)
WRITING = "The {kind} records go to {file}."
TEMPLATE_SAVED = "Wrote a blank cohort file to {path}."


def exported(*, identified: bool, synthetic: bool) -> str:
    """What kind of records an export has."""
    kind = "identified" if identified else "de-identified"
    return f"synthetic {kind}" if synthetic else kind


def written(rows: int, kind: str, path: Path) -> str:
    return f"Wrote {counted(rows, f'{kind} row')} to {path}. The file is not encrypted."
