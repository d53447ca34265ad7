"""The first tables."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    if op.get_bind().dialect.name == "postgresql":
        op.execute(
            "CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql"
            " AS $$ BEGIN RAISE EXCEPTION 'records are append-only'; END $$"
        )
    op.create_table(
        "clinic",
        sa.Column("id", sa.LargeBinary, primary_key=True),
        _required("name", sa.Text),
        _required("instrument", sa.Text),
        _required("synthetic", sa.Boolean),
    )
    op.create_table(
        "users",
        sa.Column("id", sa.LargeBinary, primary_key=True),
        _required("clinic", sa.LargeBinary),
        _required("name", sa.Text),
        _required("role", sa.Text),
        _required("disabled", sa.Boolean),
    )
    op.create_table("keys", sa.Column("owner", sa.LargeBinary, primary_key=True), _required("slot", sa.Text))
    op.create_table("settings", sa.Column("key", sa.Text, primary_key=True), _required("value", sa.Text))
    op.create_table(
        "audit",
        sa.Column("id", sa.LargeBinary, primary_key=True),
        _required("clinic", sa.LargeBinary),
        _required("at", sa.DateTime),
        _required("user", sa.LargeBinary, sa.ForeignKey("users.id")),
        _required("action", sa.Text),
        sa.Column("client", sa.LargeBinary),
        _required("detail", sa.Text),
    )
    _forbid_changes("audit")
    op.create_index("audit_by_at", "audit", ["at"])
    _create_records(
        "retirements",
        _required("record", sa.LargeBinary),
        sa.Column("successor", sa.LargeBinary),
        _required("reason", sa.Text),
    )
    op.create_index("retirements_by_record", "retirements", ["record"])
    _create_records(
        "clients",
        _required("client", sa.LargeBinary),
        _required("client_id", sa.Text),
        _required("name", sa.Text),
        sa.Column("birth_date", sa.Date),
        _required("sex", sa.Text),
        _required("region", sa.Text),
        _required("search", sa.Text),
    )
    op.create_index("clients_by_client", "clients", ["client"])
    _create_records(
        "assessments",
        _required("client", sa.LargeBinary),
        sa.Column("date", sa.Date),
        _required("region", sa.Text),
        _required("answers", sa.Text),
        _required("present", sa.BigInteger),
        _required("answered", sa.BigInteger),
        _required("score", sa.SmallInteger),
        _required("outcome", sa.SmallInteger),
        _required("note", sa.Text),
    )
    op.create_index("assessments_by_client", "assessments", ["client"])
    _create_records(
        "signatures",
        _required("assessment", sa.LargeBinary),
        _required("decision", sa.Text),
        _required("cap", sa.Boolean),
        sa.Column("call", sa.Boolean),
        sa.Column("positive_voters", sa.Integer),
        sa.Column("voters", sa.Integer),
        sa.Column("reference", sa.LargeBinary),
        _required("shown", sa.Text),
    )
    op.create_index("signatures_by_assessment", "signatures", ["assessment"])
    _create_records(
        "discharges",
        _required("client", sa.LargeBinary),
        _required("date", sa.Date),
        _required("disposition", sa.Text),
    )
    op.create_index("discharges_by_client", "discharges", ["client"])
    _create_records(
        "imports",
        _required("file_name", sa.Text),
        _required("summary", sa.Text),
        sa.Column("marks", sa.LargeBinary),
    )
    _create_records("runs", _required("title", sa.Text), _required("body", sa.LargeBinary))
    _create_records(
        "reference_sets",
        _required("number", sa.Integer),
        sa.Column("run", sa.LargeBinary),
        _required("head", sa.Text),
        _required("cases", sa.LargeBinary),
    )
    _create_records(
        "publications",
        _required("clinic", sa.LargeBinary),
        _required("sequence", sa.Integer),
        _required("reference", sa.LargeBinary),
    )
    _create_records("scenarios", _required("name", sa.Text), _required("body", sa.Text))
    op.create_table(
        "drafts",
        sa.Column("id", sa.LargeBinary, primary_key=True),
        sa.Column("client", sa.LargeBinary),
        _required("user", sa.LargeBinary, sa.ForeignKey("users.id")),
        _required("revision", sa.Integer),
        _required("saved_at", sa.DateTime),
        _required("body", sa.Text),
    )
    op.create_table(
        "duplicates",
        sa.Column("record", sa.LargeBinary, primary_key=True),
        _required("original", sa.LargeBinary),
    )
    op.create_index("duplicates_by_original", "duplicates", ["original"])


def _required(name: str, *details: Any) -> sa.Column[Any]:
    return sa.Column(name, *details, nullable=False)


def _create_records(table: str, *columns: sa.Column[Any]) -> None:
    event = _required("event", sa.LargeBinary, sa.ForeignKey("audit.id"))
    op.create_table(table, sa.Column("id", sa.LargeBinary, primary_key=True), event, *columns)
    _forbid_changes(table)


def _forbid_changes(table: str) -> None:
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
