"""Where one client stands, and holding a change in the window to the rules for a file's rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from sqlalchemy import Connection

from core.errors import UserError
from core.records.episodes import Standing, standings
from core.records.validity import contradictions
from db.clinic import Change, Clinic
from db.records.course.history import load_history


@contextmanager
def kept_possible(clinic: Clinic, change: Change, *clients: UUID) -> Iterator[None]:
    """Refuse what the block does, if it adds a contradiction. One already there never blocks a correction."""

    def found() -> list[str]:
        cohort = load_history(clinic, change.connection, only=clients).cohort
        return [str(each) for of_client in contradictions(cohort).values() for each in of_client]

    before = found()
    yield
    after = found()
    if len(after) > len(before):
        raise UserError(
            f"{next((each for each in after if each not in before), after[-1])} Nothing was saved."
        )


def standing_of(clinic: Clinic, connection: Connection, client: UUID) -> Standing:
    return standings(load_history(clinic, connection, only=[client]).cohort).of(0)
