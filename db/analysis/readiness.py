"""How far a clinic without a reference is from having one."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from core.columns import UNKNOWN
from core.prediction.votes import USUALLY_ENOUGH
from core.progress import Progress, quiet
from core.records.cases import LeftOut, baselines
from db.clinic import Clinic
from db.records.course.history import load_history


@dataclass(frozen=True)
class Readiness:
    cases: int  # clients who could vote, were a reference published today
    maturing: int  # whose follow-up window has yet to close
    soonest: date | None  # the day of the last case needed, if all goes well; None without a window

    @property
    def needed(self) -> int:
        return max(0, USUALLY_ENOUGH - self.cases)


def read_readiness(clinic: Clinic, today: date, progress: Progress = quiet) -> Readiness:
    with clinic.reading() as connection:
        cohort = load_history(clinic, connection, texts=False, progress=progress).cohort
    first, window = baselines(cohort, today), clinic.instrument.outcome.follow_up
    cases = int(np.count_nonzero(first.left_out == UNKNOWN))
    if window is None or cases >= USUALLY_ENOUGH:
        return Readiness(cases, 0, None)
    recent = first.left_out_as(LeftOut.TOO_RECENT)
    closing = np.sort(cohort.assessments.date[recent] + window.latest)
    closing, needed = closing[closing > np.datetime64(today)], USUALLY_ENOUGH - cases
    # Short of clients, the soonest is that the rest are all assessed today.
    soonest = closing[needed - 1].item() if len(closing) >= needed else today + timedelta(window.latest)
    return Readiness(cases, len(closing), soonest)
