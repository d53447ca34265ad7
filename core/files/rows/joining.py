"""A cohort whose discharges come in a file of their own, where no clinic joins the two."""

from dataclasses import replace

import numpy as np

from core.columns import UNKNOWN
from core.errors import UserError
from core.records.cohort import Cohort, Discharges
from core.records.matching.hashing import discharge_day_hashes, find
from core.records.matching.sameness import id_keys


def with_discharges(cohort: Cohort, ends: Cohort) -> tuple[Cohort, int]:
    """The cohort with another file's discharges; and how many of those are of nobody in it."""
    table = ends.assessments
    if not (cohort.has_ids and ends.has_ids) or table.assessed.any() or np.any(table.outcome != UNKNOWN):
        raise UserError(
            "Both files need a client_id, and that of discharges may hold no answers or outcomes. "
            "To join other files, import them into a clinic."
        )
    ours, theirs = cohort.clients.client_id, ends.clients.client_id
    rows, alike = {each: row for row, each in enumerate(ours)}, dict(zip(id_keys(ours), ours, strict=True))
    for each, key in zip(theirs, id_keys(theirs), strict=True):
        if each not in rows and key in alike:
            raise UserError(
                f"The discharges have “{each}”, and the cohort “{alike[key]}”. Spell the id one way."
            )
    client = np.array([rows.get(each, UNKNOWN) for each in theirs], int)[ends.discharges.client]
    new = replace(ends.discharges, client=client).take(client != UNKNOWN)
    both = Discharges.concatenate([cohort.discharges, new])
    days = discharge_day_hashes(both.client, both.date, both.disposition)
    first = find(days, days)
    if len(odd := both.client[both.disposition != both.disposition[first]]):
        raise UserError(f"The two files give client {ours[odd[0]]} different dispositions on one date.")
    return replace(cohort, discharges=both.take(first == np.arange(len(both)))), len(client) - len(new)
