"""The reference in use, as it votes once clients have been merged or records moved.

What was published stays as it is, so that undoing a merger also gives back the vote.
"""

from dataclasses import dataclass, replace
from uuid import UUID

import numpy as np
from sqlalchemy import Connection, select

from core.instruments.answers import split
from core.prediction.reference import Reference
from core.records.matching.hashing import client_key, keys_of_clients
from db.analysis.references import current_reference
from db.clinic import Clinic
from db.records.mergers import people
from db.schema import assessments, audit, live

_CORRECTIONS = ("clients_merged", "clients_unmerged", "record_moved_away")


@dataclass(frozen=True)
class ReferenceInUse:
    published: Reference
    corrections: int  # how many it allows for
    reference: Reference


def reference_in_use(clinic: Clinic, known: ReferenceInUse | None = None) -> ReferenceInUse | None:
    """If nothing has changed, `known` is returned without loading again."""
    published = current_reference(clinic, known.published if known else None)
    if published is None:
        return None
    with clinic.reading() as connection:
        named = connection.scalars(select(audit.c.client).where(audit.c.action.in_(_CORRECTIONS))).all()
        if known and known.published is published and known.corrections == len(named):
            return known
        corrected = _corrected(clinic, connection, published, set(filter(None, named)))
    return ReferenceInUse(published, len(named), corrected)


def _corrected(clinic: Clinic, connection: Connection, reference: Reference, entries: set[UUID]) -> Reference:
    """Each of these people keeps at most one case, under their own key, if its answers are theirs."""
    rows = np.flatnonzero(np.isin(reference.keys, keys_of_clients(entries)))
    if not len(rows):
        return reference
    whose = people(connection, entries)
    cases = dict(zip(reference.keys[rows].tolist(), rows.tolist(), strict=True))
    query = select(*assessments.c["client", "answers"]).where(whose.own(assessments), live(assessments))
    keys, kept, voters = reference.keys.copy(), np.ones(len(reference.keys), bool), set()
    kept[rows] = False
    # The earliest first, since that is the baseline.
    query = query.order_by(assessments.c.date.asc().nulls_last(), assessments.c.id)
    for entry, answers in connection.execute(query):
        person = whose.survivor(entry)
        for row in (cases.get(client_key(entry)), cases.get(client_key(person))):
            if (
                row is not None
                and person not in voters
                and split(reference.instrument, reference.cases.answers[row])
                == split(clinic.instrument, answers)
            ):
                voters.add(person)
                keys[row], kept[row] = client_key(person), True
    return replace(reference, cases=reference.cases.take(np.flatnonzero(kept)), keys=keys[kept])
