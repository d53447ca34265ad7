"""Format 2's referrals, assignments and mergers, and the table that lists are read from."""

from uuid import UUID, uuid5

import sqlalchemy as sa
from alembic import op

from db.migrations.tables import create_records, required

_SIGNERS = """
    SELECT assessments.client, signatures.id, signatures.event, audit."user" FROM signatures
    JOIN assessments ON assessments.id = signatures.assessment JOIN audit ON audit.id = signatures.event
    WHERE assessments.id NOT IN (SELECT record FROM retirements) ORDER BY assessments.date, signatures.id
"""


def upgrade() -> None:
    for table, name in (("users", "full_name"), ("users", "designation"), ("signatures", "signer")):
        op.add_column(table, sa.Column(name, sa.Text, nullable=False, server_default=""))
    op.add_column("signatures", sa.Column("review", sa.Date))
    op.create_index("audit_by_action", "audit", ["action"])
    op.create_index("retirements_by_successor", "retirements", ["successor"])
    create_records(
        "referrals",
        required("client", sa.LargeBinary),
        required("referral", sa.LargeBinary),
        sa.Column("assessment", sa.LargeBinary),
        required("discipline", sa.Text),
        required("urgency", sa.Text),
        sa.Column("estimate", sa.Float),
        required("made", sa.Date),
        *(sa.Column(step, sa.Date) for step in ("sent", "started", "ended", "declined")),
    )
    op.create_index("referrals_by_client", "referrals", ["client"])
    create_records("assignments", required("client", sa.LargeBinary), sa.Column("clinician", sa.LargeBinary))
    op.create_index("assignments_by_client", "assignments", ["client"])
    create_records("mergers", required("client", sa.LargeBinary), required("survivor", sa.LargeBinary))
    _assign_to_last_signer()
    _create_caseload()


def _assign_to_last_signer() -> None:
    latest = {bytes(row.client): row for row in op.get_bind().execute(sa.text(_SIGNERS))}
    # Each id follows from the signature's, so that two copies of a clinic agree when they are merged.
    rows = [
        {
            "id": uuid5(UUID(bytes=bytes(row.id)), "assignment").bytes,
            "event": row.event,
            "client": client,
            "clinician": row.user,
        }
        for client, row in latest.items()
    ]
    if rows:
        op.bulk_insert(sa.table("assignments", *map(sa.column, rows[0])), rows)


def _create_caseload() -> None:
    op.create_table(
        "caseload",
        required("client", sa.LargeBinary),
        required("client_id", sa.Text),
        required("name", sa.Text),
        sa.Column("birth_date", sa.Date),
        required("region", sa.Text),
        required("search", sa.Text),
        required("status", sa.SmallInteger),
        sa.Column("assessed", sa.Date),
        required("at_best", sa.Boolean),
        *(sa.Column(name, sa.Date) for name in ("awaiting", "flawed")),
        sa.Column("clinician", sa.LargeBinary),
        sa.Column("estimate", sa.Float),
        *(sa.Column(name, sa.Date) for name in ("passed_over", "review", "referred")),
        sa.Column("urgency", sa.SmallInteger),
        sa.Column("disciplines", sa.Text),
        sa.Column("sent", sa.Date),
        sa.PrimaryKeyConstraint("status", "client"),
        sqlite_with_rowid=False,
    )
    op.create_index("caseload_by_client", "caseload", ["client"])
    for day in ("awaiting", "flawed"):
        columns, given = [day, "clinician", "region"], sa.text(f"{day} IS NOT NULL")
        op.create_index(f"caseload_by_{day}", "caseload", columns, sqlite_where=given, postgresql_where=given)
    stale = op.create_table("caseload_stale", sa.Column("cause", sa.LargeBinary, primary_key=True))
    op.bulk_insert(stale, [{"cause": bytes(16)}])  # no event has this id, so every row is to be made
