"""Writing a clinic's records as a cohort file."""

from pathlib import Path

from sqlalchemy import select

from core.files.export.writing import kind_of, write_cohort
from core.numbers import counted
from core.progress import Progress, part, quiet
from core.records.hashing import find, keys_of
from core.saving import replacing
from db import schema
from db.access.late_events import log_now_or_later
from db.actions import Action
from db.clinic import Clinic
from db.engine.arrays import load_columns
from db.records.history import load_history


def export_cohort(clinic: Clinic, path: Path, *, identified: bool = False, progress: Progress = quiet) -> int:
    """Returns the number of rows. Unless `identified`, they hold no name, birth date, note or real id."""
    kind, clients = kind_of(path), schema.clients
    with clinic.reading("supervisor") as connection:
        history = load_history(clinic, connection, progress=part(progress, 0, 0.3))
        now = load_columns(connection, select(clients.c.client, clients.c.region).where(schema.live(clients)))
    regions = now["region"][find(history.client_keys, keys_of(now["client"]))]
    action: Action = "exported_identified" if identified else "exported_deidentified"
    detail = f"{path.name}: {counted(len(history.cohort.clients), 'client')}"
    with replacing(path) as partial:
        # Before anything is written, so that not even a killed export goes unrecorded.
        log_now_or_later(clinic, action, role="supervisor", detail=detail)
        step = part(progress, 0.3, 1)
        return write_cohort(
            history.cohort, partial, kind, identified=identified, regions=regions, progress=step
        )
