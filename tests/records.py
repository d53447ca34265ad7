"""What the tests of storage look at: a clinic's rows and files, whatever made them."""

from dataclasses import replace
from datetime import date
from uuid import uuid4

from sqlalchemy import select

from core.records.synthetic.cohorts import synthetic_cohort
from db import schema
from db.transfer.imports import import_cohort


def filler(table):
    """A value for each required column of a record."""
    samples = {str: "x", int: 1, bool: True, bytes: b"\0\xff", date: date(2020, 2, 29)}
    return {
        column.name: uuid4() if isinstance(column.type, schema.Id) else samples[column.type.python_type]
        for column in table.c
        if not column.nullable and column.name not in ("id", "event")
    }


def made_up_cohort(rows, seed=1):
    """One that a real clinic takes."""
    return replace(synthetic_cohort(rows, seed), synthetic=False)


def fill(clinic, rows=60, seed=1):
    import_cohort(clinic, made_up_cohort(rows, seed), "extract.csv")


def rows_of(clinic, table, *where):
    with clinic.reading() as connection:
        return connection.execute(select(table).where(*where).order_by(*table.primary_key)).all()


def live_rows(clinic, table):
    return rows_of(clinic, table, schema.live(table))


def client_ids(clinic):
    return sorted(row.client_id for row in live_rows(clinic, schema.clients))


def actions(clinic):
    """The audit log, oldest first."""
    return [row.action for row in sorted(rows_of(clinic, schema.audit), key=lambda row: row.at)]


def damage(path, at=0.5):
    """Overwrite a few bytes, this far through the file."""
    with path.open("rb+") as file:
        file.seek(int(path.stat().st_size * at))
        file.write(b"damaged!")
