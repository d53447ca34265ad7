"""Noticing damage. Every encrypted page carries a checksum, so reading all of them finds any."""

from typing import Any

from sqlalchemy import Engine

from core.errors import CancelledError
from core.progress import Progress, quiet
from db.engine.connections import read_from
from db.engine.errors import DamagedError


def check_integrity(engine: Engine, progress: Progress = quiet) -> None:
    """Raises DamagedError. A server looks after its own files."""
    if engine.name != "sqlite":
        return

    def cancelled() -> bool:
        try:
            progress(0)
        except CancelledError:
            return True
        return False

    with read_from(engine) as connection:
        driver: Any = connection.connection.driver_connection
        # Pages in the cache would be taken on trust.
        driver.execute("PRAGMA shrink_memory")
        driver.set_progress_handler(cancelled, 500_000)
        try:
            verdict = driver.execute("PRAGMA quick_check(1)").fetchall()
        finally:
            driver.set_progress_handler(None, 0)
            progress(0)  # if it was cancelled, say so in place of the driver's "interrupted"
    if verdict != [("ok",)]:
        raise DamagedError
