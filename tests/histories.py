"""Simulated histories as extracts, and a plain reading of the rule over them."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from tests import twins


def between(cohort, first, last):
    """The records of these days, and the clients who have any."""

    def within(table):
        return table.take(
            (table.date >= np.datetime64(first or "1900")) & (table.date <= np.datetime64(last))
        )

    cut = replace(cohort, assessments=within(cohort.assessments), discharges=within(cohort.discharges))
    named = np.isin(np.arange(len(cohort.clients)), [*cut.assessments.client, *cut.discharges.client])
    return cut.of(named).ending(last)


def lines_by_hand(cohort, until):
    """By client id, the twin's line for each client whose day 460 has come. Every assessment is complete."""
    visits, discharges = defaultdict(list), defaultdict(list)
    table, ended = cohort.assessments, cohort.discharges
    for client, day, codes in zip(table.client, table.date.tolist(), table.answers, strict=True):
        answers = dict(zip(cohort.instrument.position, codes.decode().split("|"), strict=True))
        visits[client].append((day.toordinal(), twins.long_form(answers)))
    for client, day, where in zip(ended.client, ended.date.tolist(), ended.disposition, strict=True):
        discharges[client].append((day.toordinal(), where))
    return {
        cohort.clients.client_id[client]: twins.outcome(min(seen)[0], seen, discharges[client])
        for client, seen in visits.items()
        if min(seen)[0] + 460 <= until.toordinal()
    }
