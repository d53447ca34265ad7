"""Format 2. Backups pass through here too, as they are restored or merged."""

import sqlalchemy as sa
from alembic import op

from db.migrations import caseloads, format_1_actions, format_1_extracts
from db.migrations.tables import create_records, required, rewriting

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _histories()
    _audit_as_codes()
    caseloads.upgrade()
    _instrument_versions()
    _rights()


def _audit_as_codes() -> None:
    audit = sa.table("audit", sa.column("action", sa.Text))
    code = sa.case(format_1_actions.CODES, value=audit.c.action, else_=audit.c.action)
    with rewriting("audit"):
        op.execute(audit.update().values(action=code))
    op.add_column("audit", sa.Column("facts", sa.Text, nullable=False, server_default=""))
    op.drop_column("runs", "title")  # the detail of the run's event has it too


def _histories() -> None:
    op.add_column("assessments", sa.Column("assessor", sa.Text, nullable=False, server_default=""))
    op.add_column("assessments", sa.Column("age", sa.SmallInteger, nullable=False, server_default="-1"))
    create_records(
        "given_outcomes",
        required("client", sa.LargeBinary),
        sa.Column("date", sa.Date),
        required("outcome", sa.SmallInteger),
        required("reason", sa.Text),
    )
    op.create_index("given_outcomes_by_client", "given_outcomes", ["client"])
    create_records("extracts", required("until", sa.Date), required("clients", sa.LargeBinary))
    format_1_extracts.fill(op.get_bind())  # from `imports.marks` as format 1 wrote them


def _instrument_versions() -> None:
    for derived in ("present", "answered", "score"):
        op.drop_column("assessments", derived)
    create_records("instrument_versions", required("old_toml", sa.Text), required("new_toml", sa.Text))
    op.add_column("reference_sets", sa.Column("instrument", sa.Text, nullable=False, server_default=""))
    with rewriting("reference_sets"):
        op.execute("UPDATE reference_sets SET instrument = (SELECT instrument FROM clinic)")


def _rights() -> None:
    create_records("opt_outs", required("client", sa.LargeBinary))
    create_records("erasures", required("traces", sa.LargeBinary))
