"""Alembic migrations. To change the schema, add a file to `versions` and set HEAD to its revision."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from db.formats.stored import NewerFormatError

# Known without Alembic, which is slow to import. Revisions are numbered in order.
HEAD = "0002"
FOLDER = Path(__file__).parent


def stored_revision(connection: Connection) -> str | None:
    """None if the database holds no clinic. A revision from the future is refused."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if revision and revision > HEAD:
        raise NewerFormatError
    return revision


def upgrade(connection: Connection, revision: str = "head") -> None:
    """Migrate within the caller's transaction, so that a failure leaves the database as it was."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    command.upgrade(config, revision)
