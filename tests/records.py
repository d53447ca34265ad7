"""Rows written straight to the tables, for tests of storage that do not care how they are made."""

from datetime import date
from uuid import uuid4

from db import schema


def filler(table):
    """A value for each required column of a record."""
    samples = {str: "x", int: 1, bool: True, bytes: b"\0\xff", date: date(2020, 2, 29)}
    return {
        column.name: uuid4() if isinstance(column.type, schema.Id) else samples[column.type.python_type]
        for column in table.c
        if not column.nullable and column.name not in ("id", "event")
    }
