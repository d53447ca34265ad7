"""Clients who may be the same person as one who is being entered."""

import re
from uuid import UUID

from sqlalchemy import and_, func, or_, select

from core.records.matching.identity import fold, searchable
from db.caseload.summary import reading_caseload
from db.clinic import Clinic
from db.records.clients import Client, Details, read_client
from db.schema import caseload

_c = caseload.c


def likely_duplicates(clinic: Clinic, details: Details, other_than: UUID | None = None) -> list[Client]:
    """Those with the same name in any order, the same birth date and part of the name, or a like id."""
    ours, number = _readings(details.name), fold(details.client_id).lstrip("0")
    candidates = [func.ltrim(func.lower(_c.client_id), "0") == number]
    if words := ours[0]:
        candidates.append(and_(*(_c.search.contains(word, autoescape=True) for word in words)))
    if words and details.birth_date:
        candidates.append(_c.birth_date == details.birth_date)

    def alike(client_id: str, name: str, born: object) -> bool:
        pairs = list(zip(ours, _readings(name), strict=True))
        same_name = bool(words) and any(one == other for one, other in pairs)
        same_birth = born is not None and born == details.birth_date
        related = same_birth and any(one & other for one, other in pairs)
        return same_name or related or fold(client_id).lstrip("0") == number

    query = select(*_c["client", "client_id", "name", "birth_date"]).where(or_(*candidates))
    with reading_caseload(clinic) as connection:
        rows = connection.execute(query.order_by(_c.status, _c.search)).all()
        return [
            read_client(connection, client)
            for client, *facts in rows
            if client != other_than and alike(*facts)
        ]


def _readings(name: str) -> list[frozenset[str]]:
    """Its words, with a hyphen or an apostrophe read as a space, and as nothing."""
    return [frozenset(re.findall(r"\w+", text)) for text in (fold(name), searchable(name))]
