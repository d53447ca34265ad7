"""Small cohorts, written out by hand."""

from dataclasses import replace

import numpy as np

from core.columns import Coded
from core.instruments.answers import pack
from core.instruments.instrument import rai_hc
from core.records.cohort import AssessmentFacts, Assessments, Clients, Cohort, Discharges

DAY_ZERO = np.datetime64("2020-01-01")


def answers(**codes):
    """A complete RAI-HC assessment: 0 for every item but these. None leaves an item unanswered."""
    chosen = {item.id: 0 for item in rai_hc().items} | codes
    return {item: str(code) for item, code in chosen.items() if code is not None}


def cohort_of(assessments, discharges=()):
    """From rows of (client, day, answers, outcome or None) and of (client, day, disposition)."""
    instrument = rai_hc()
    client, day, given, outcome = zip(*assessments, strict=True)
    size, rows = max(row[0] for row in (*assessments, *discharges)) + 1, np.arange(len(given))
    packed = pack(instrument, [Coded([a.get(item.id, "") for a in given], rows) for item in instrument.items])
    facts = replace(
        AssessmentFacts.blank(len(rows)),
        region=np.full(len(rows), "North", object),
        date=DAY_ZERO + np.array(day),
        outcome=np.array([-1 if o is None else o for o in outcome]),
    )
    return Cohort(
        instrument,
        Clients(
            client_id=np.array([f"C{number}" for number in range(size)], object),
            name=np.full(size, "", object),
            birth_date=np.full(size, "NaT", "M8[D]"),
            sex=np.full(size, "", object),
        ),
        Assessments(**vars(packed), **vars(facts), client=np.array(client)),
        Discharges(
            client=np.array([row[0] for row in discharges], int),
            date=DAY_ZERO + np.array([row[1] for row in discharges], int),
            disposition=np.array([row[2] for row in discharges], object),
        ),
    )
