"""The first tables."""

import sqlalchemy as sa
from alembic import op

from db.migrations.tables import create_records, forbid_changes, required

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
        required("name", sa.Text),
        required("instrument", sa.Text),
        required("synthetic", sa.Boolean),
    )
    op.create_table(
        "users",
        sa.Column("id", sa.LargeBinary, primary_key=True),
        required("clinic", sa.LargeBinary),
        required("name", sa.Text),
        required("role", sa.Text),
        required("disabled", sa.Boolean),
    )
    op.create_table("keys", sa.Column("owner", sa.LargeBinary, primary_key=True), required("slot", sa.Text))
    op.create_table("settings", sa.Column("key", sa.Text, primary_key=True), required("value", sa.Text))
    op.create_table(
        "audit",
        sa.Column("id", sa.LargeBinary, primary_key=True),
        required("clinic", sa.LargeBinary),
        required("at", sa.DateTime),
        required("user", sa.LargeBinary, sa.ForeignKey("users.id")),
        required("action", sa.Text),
        sa.Column("client", sa.LargeBinary),
        required("detail", sa.Text),
    )
    forbid_changes("audit")
    op.create_index("audit_by_at", "audit", ["at"])
    create_records(
        "retirements",
        required("record", sa.LargeBinary),
        sa.Column("successor", sa.LargeBinary),
        required("reason", sa.Text),
    )
    op.create_index("retirements_by_record", "retirements", ["record"])
    create_records(
        "clients",
        required("client", sa.LargeBinary),
        required("client_id", sa.Text),
        required("name", sa.Text),
        sa.Column("birth_date", sa.Date),
        required("sex", sa.Text),
        required("region", sa.Text),
        required("search", sa.Text),
    )
    op.create_index("clients_by_client", "clients", ["client"])
    create_records(
        "assessments",
        required("client", sa.LargeBinary),
        sa.Column("date", sa.Date),
        required("region", sa.Text),
        required("answers", sa.Text),
        required("present", sa.BigInteger),
        required("answered", sa.BigInteger),
        required("score", sa.SmallInteger),
        required("outcome", sa.SmallInteger),
        required("note", sa.Text),
    )
    op.create_index("assessments_by_client", "assessments", ["client"])
    create_records(
        "signatures",
        required("assessment", sa.LargeBinary),
        required("decision", sa.Text),
        required("cap", sa.Boolean),
        sa.Column("call", sa.Boolean),
        sa.Column("positive_voters", sa.Integer),
        sa.Column("voters", sa.Integer),
        sa.Column("reference", sa.LargeBinary),
        required("shown", sa.Text),
    )
    op.create_index("signatures_by_assessment", "signatures", ["assessment"])
    create_records(
        "discharges",
        required("client", sa.LargeBinary),
        required("date", sa.Date),
        required("disposition", sa.Text),
    )
    op.create_index("discharges_by_client", "discharges", ["client"])
    create_records(
        "imports",
        required("file_name", sa.Text),
        required("summary", sa.Text),
        sa.Column("marks", sa.LargeBinary),
    )
    create_records("runs", required("title", sa.Text), required("body", sa.LargeBinary))
    create_records(
        "reference_sets",
        required("number", sa.Integer),
        sa.Column("run", sa.LargeBinary),
        required("head", sa.Text),
        required("cases", sa.LargeBinary),
    )
    create_records(
        "publications",
        required("clinic", sa.LargeBinary),
        required("sequence", sa.Integer),
        required("reference", sa.LargeBinary),
    )
    create_records("scenarios", required("name", sa.Text), required("body", sa.Text))
    op.create_table(
        "drafts",
        sa.Column("id", sa.LargeBinary, primary_key=True),
        sa.Column("client", sa.LargeBinary),
        required("user", sa.LargeBinary, sa.ForeignKey("users.id")),
        required("revision", sa.Integer),
        required("saved_at", sa.DateTime),
        required("body", sa.Text),
    )
    op.create_table(
        "duplicates",
        sa.Column("record", sa.LargeBinary, primary_key=True),
        required("original", sa.LargeBinary),
    )
    op.create_index("duplicates_by_original", "duplicates", ["original"])
