"""What the migrations share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa
from alembic import op


def required(name: str, *details: Any) -> sa.Column[Any]:
    return sa.Column(name, *details, nullable=False)


def create_records(table: str, *columns: sa.Column[Any]) -> None:
    event = required("event", sa.LargeBinary, sa.ForeignKey("audit.id"))
    op.create_table(table, sa.Column("id", sa.LargeBinary, primary_key=True), event, *columns)
    forbid_changes(table)


def forbid_changes(table: str) -> None:
    if op.get_bind().dialect.name == "postgresql":
        op.execute(
            f"CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON {table}"
            " EXECUTE FUNCTION refuse_change()"
        )
        return
    for verb in ("update", "delete"):
        op.execute(
            f"CREATE TRIGGER {table}_no_{verb} BEFORE {verb} ON {table}"
            " BEGIN SELECT RAISE(ABORT, 'records are append-only'); END"
        )


@contextmanager
def rewriting(table: str) -> Iterator[None]:
    """Let a migration change the rows of an append-only table."""
    if op.get_bind().dialect.name == "postgresql":
        op.execute(f"DROP TRIGGER append_only ON {table}")
    else:
        for verb in ("update", "delete"):
            op.execute(f"DROP TRIGGER {table}_no_{verb}")
    yield
    forbid_changes(table)
