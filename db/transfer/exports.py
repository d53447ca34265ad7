"""Writing a clinic's records as a cohort file."""

from pathlib import Path
from uuid import UUID

from sqlalchemy import Connection, select

from core.files.export.bundle import ShownCalls
from core.files.export.writing import kind_of, write_cohort
from core.progress import Progress, part, quiet
from core.records.validity import impossible
from core.saving import replacing
from db.access.late_events import log_now_or_later
from db.actions import Action
from db.clinic import Clinic
from db.formats.details import Detail
from db.records.course.history import History, load_history
from db.schema import signatures


def export_cohort(clinic: Clinic, path: Path, *, identified: bool = False, progress: Progress = quiet) -> int:
    """Returns the number of rows. Unless `identified`, see `core.records.deidentify`."""
    kind = kind_of(path)
    with clinic.reading("supervisor") as connection:
        history = load_history(clinic, connection, progress=part(progress, 0, 0.3))
        if not identified:
            # Neither kind votes here, and such a file could not say why.
            assert history.cohort.opted_out is not None
            history = history.without(history.cohort.opted_out | impossible(history.cohort))
        signed = _signed(connection, history) if kind == "json" else None
    action: Action = "exported_identified" if identified else "exported_deidentified"
    detail = Detail(path.name, len(history.cohort.clients))
    with replacing(path) as partial:
        # Before anything is written, so that not even a killed export goes unrecorded.
        log_now_or_later(clinic, action, role="supervisor", detail=detail)
        return write_cohort(
            history.cohort,
            partial,
            kind,
            identified=identified,
            regions=history.regions,
            signed=signed,
            progress=part(progress, 0.3, 1),
        )


def export_client(clinic: Clinic, client: UUID, path: Path) -> None:
    """What stands of one client's record, as a file that another clinic can import."""
    with clinic.reading("supervisor") as connection:
        history = load_history(clinic, connection, only=[client])
    with replacing(path) as partial:
        log_now_or_later(clinic, "record_copied", role="supervisor", client=client, detail=path.name)
        write_cohort(history.cohort, partial, kind_of(path), identified=True, regions=history.regions)


def _signed(connection: Connection, history: History) -> dict[int, ShownCalls]:
    """By row of the assessments."""
    query = select(*signatures.c["assessment", "cap", "call", "positive_voters", "voters"])
    shown = {row.assessment.bytes: ShownCalls(*row[1:]) for row in connection.execute(query)}
    ids = history.assessments.view("V16").tolist()
    return {row: shown[record] for row, record in enumerate(ids) if record in shown}
