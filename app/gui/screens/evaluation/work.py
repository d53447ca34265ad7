"""What the screen has done in the background."""

from dataclasses import dataclass
from pathlib import Path

from app.reports.saving import save_run
from core.evaluation.run import Run
from core.evaluation.settings import Settings
from core.evaluation.study import RegionsError
from core.progress import Progress
from db.analysis.runs import (
    PastRun,
    SavedRun,
    evaluated_study,
    has_assessments,
    past_runs,
    record_report,
    run_evaluation,
)
from db.clinic import Clinic

BOARD_KINDS = {"pdf": "PDF, two pages"}
REPORT_KINDS = {
    "pdf": "PDF, the technical report",
    "xlsx": "Excel, every table",
    "csv": "CSV for an analyst, with small groups: the table of regions",
    "json": "JSON for an analyst, with small groups: every table",
}


@dataclass(frozen=True)
class Overview:
    runs: list[PastRun]
    has_assessments: bool


def overview(clinic: Clinic, progress: Progress) -> Overview:
    return Overview(past_runs(clinic), has_assessments(clinic))


def evaluate(clinic: Clinic, settings: Settings, progress: Progress) -> SavedRun | RegionsError:
    """That error is returned and not raised, because the screen has a remedy to offer for it."""
    try:
        return run_evaluation(clinic, settings, progress)
    except RegionsError as error:
        return error.with_traceback(None)  # which would keep the whole cohort in memory


def is_outdated(clinic: Clinic, saved: SavedRun, progress: Progress) -> bool:
    return evaluated_study(clinic, saved, progress) is None


def save_report(clinic: Clinic, run: Run, path: Path, board: bool, progress: Progress) -> Path:
    record_report(clinic, run, path.name)
    save_run(run, path, board=board)
    return path
