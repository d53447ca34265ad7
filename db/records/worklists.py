"""How many clients could vote."""

from datetime import date

from core.progress import Progress, quiet
from core.records.cases import select_cases
from db.clinic import Clinic
from db.records.history import load_history


def count_cases(clinic: Clinic, today: date, progress: Progress = quiet) -> int:
    """Were a reference published today."""
    with clinic.reading() as connection:
        return select_cases(load_history(clinic, connection, progress=progress).cohort, today)[1].cases
