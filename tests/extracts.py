"""Cohort files written out by hand, and what they are read as."""

import csv
import io
from datetime import date

from core.files.choices import Choices
from core.files.headings import Headings
from core.files.matching import match_columns
from core.files.reading import read_rows
from core.files.tables.opening import read_grid
from core.instruments.answers import split
from core.instruments.instrument import rai_hc
from core.records.cases import select_cases
from db.records.course.history import load_history
from db.transfer.imports import import_cohort

ITEMS = list(rai_hc().position)


def extract(*rows, delimiter=","):
    """CSV text. Each row gives the cells that matter; items are otherwise 0, and other cells empty."""
    usual = dict.fromkeys(ITEMS, "0")
    header = {name: None for row in rows for name in row if name not in usual} | usual
    text = io.StringIO()
    writer = csv.DictWriter(text, header, delimiter=delimiter, lineterminator="\n")
    writer.writeheader()
    writer.writerows(usual | row for row in rows)
    return text.getvalue()


def saved(folder, content, name="extract.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def matched(path, choices=None, instrument=None, **options):
    instrument, choices = instrument or rai_hc(), choices or Choices()
    grid = read_grid(path, Headings(instrument, choices.columns), **options)
    return match_columns(grid, instrument, choices)


def reading(path, choices=None, instrument=None, **options):
    columns = matched(path, choices, instrument, **options)
    assert columns.questions == []
    return read_rows(columns)


def cohort_in(path, choices=None, instrument=None, **options):
    read = reading(path, choices, instrument, **options)
    assert list(read.problems) == []
    return read.cohort


def bring_in(clinic, folder, *rows, name="extract.csv"):
    return import_cohort(clinic, cohort_in(saved(folder, extract(*rows), name)), name)


def held(clinic):
    with clinic.reading() as connection:
        return load_history(clinic, connection).cohort


def column(cohort, item):
    """Each assessment's code for the item, or None."""
    return [split(cohort.instrument, answers).get(item) for answers in cohort.assessments.answers]


def contents(cohort):
    """All that a cohort holds, as plain values in an order of their own."""
    people, table, ended = cohort.clients, cohort.assessments, cohort.discharges
    table = table.take(table.answered != 0)

    def rows(*columns):
        return sorted(zip(*(values.tolist() for values in columns), strict=True), key=repr)

    return {
        "clients": rows(people.client_id, people.name, people.birth_date, people.sex),
        "assessments": rows(
            people.client_id[table.client], table.date, table.region, table.answers, table.outcome, table.note
        ),
        "discharges": rows(people.client_id[ended.client], ended.date, ended.disposition),
    }


def cases_of(cohort):
    """All that an evaluation starts from."""
    cases, census, _ = select_cases(cohort, date.today())
    years = cases.date.astype("M8[Y]").tolist()
    return [years, *(getattr(cases, name).tolist() for name in ("answers", "outcome", "region"))], census
