"""Format 2. Backups pass through here too, as they are restored or merged."""

import sqlalchemy as sa
from alembic import op

from db.migrations import format_1_actions
from db.migrations.tables import rewriting

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _audit_actions_as_codes()


def _audit_actions_as_codes() -> None:
    audit = sa.table("audit", sa.column("action", sa.Text))
    code = sa.case(format_1_actions.CODES, value=audit.c.action, else_=audit.c.action)
    with rewriting("audit"):
        op.execute(audit.update().values(action=code))
