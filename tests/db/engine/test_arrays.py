from datetime import date
from uuid import UUID

import numpy as np
import pytest
from sqlalchemy import select

from db.engine import arrays
from db.engine.arrays import load_columns
from db.schema import assessments

NOTES = ["", 'a "quoted", \\ [note]', "two\nlines\t", "é 漢 🙂", "null", "007"]


@pytest.mark.parametrize("stretch", [1, 4, 100])
def test_columns_hold_what_the_rows_hold(clinic, monkeypatch, stretch):
    monkeypatch.setattr(arrays, "_STRETCH", stretch)
    rows = [
        {
            "id": UUID(int=number << 64),  # zeros at both ends
            "client": UUID(int=2**128 - 1 - number),
            "date": date(1 + 400 * number, 2, 3) if number % 2 else None,
            "region": note,
            "answers": f"{number}||é" * number,
            "outcome": number % 3 - 1,
            "note": note,
        }
        for number, note in enumerate(NOTES)
    ]
    with clinic.changing("file_imported") as change:
        for row in rows:
            change.add(assessments, **row)
    query = select(*assessments.c[tuple(rows[0])])
    with clinic.reading() as connection:
        found = load_columns(connection, query, scanned=assessments)
        backwards = load_columns(connection, query.order_by(assessments.c.id.desc()))
        nothing = load_columns(connection, query.filter_by(outcome=5), scanned=assessments)

    for name in ("id", "client"):
        assert found[name].tobytes() == b"".join(row[name].bytes for row in rows)
    for name in ("date", "region", "outcome", "note"):
        assert found[name].tolist() == [row[name] for row in rows]
    assert np.strings.decode(found["answers"]).tolist() == [row["answers"] for row in rows]
    assert backwards["note"].tolist() == NOTES[::-1]
    assert {name: (len(each), each.dtype.kind) for name, each in nothing.items()} == {
        name: (0, each.dtype.kind) for name, each in found.items()
    }
