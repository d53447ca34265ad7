"""Taking people out of every table. It follows the schema, so a new table needs only a `client` column."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import msgspec
import numpy as np
from msgspec.structs import replace
from sqlalchemy import Column, Connection, Table, delete, or_, select, true, union, update

from core.columns import UNKNOWN, Arrays, Bits
from core.prediction.result import Result
from core.records.cases import Cases
from core.records.matching.hashing import keys_of, keys_of_clients, mixed
from core.records.matching.identity import fold
from core.records.matching.sameness import ASSESSMENT, CLIENT, DISCHARGE, Sameness, statements
from db import schema
from db.actions import ABOUT_STAFF
from db.engine.arrays import load_columns
from db.erased import Identity, RemovedCase, remaining_cases
from db.formats.imports import pack_hashes, unpack_hashes
from db.formats.references import pack_cases, unpack_cases
from db.formats.results import RESULT
from db.records.mergers import family
from db.rights.scrubbing import changeable

ERASED = "[erased]"
# Where someone may have typed a client's name outside that client's own records.
_LABELS = (
    schema.audit.c.detail,
    schema.imports.c.file_name,
    schema.retirements.c.reason,
    schema.scenarios.c.name,
)


@dataclass(frozen=True)
class Purged:
    people: int  # who were on file
    clients: list[UUID]  # with each entry that was merged with one of them
    identities: list[Identity]
    cuts: list[RemovedCase]
    misfiled: list[UUID]  # their records that were first entered for someone else
    others: set[UUID]  # under whom one of those still stood


def purge(
    connection: Connection,
    clients: Collection[UUID],
    known: Sequence[RemovedCase],
    misfiled: Collection[UUID] = (),
) -> Purged:
    """`known` are the cuts of all erasures so far, here or elsewhere."""
    if connection.dialect.name == "postgresql":  # where drafts take no turn, and one could be saved unseen
        connection.exec_driver_sql("LOCK TABLE drafts IN EXCLUSIVE MODE")
    families = {frozenset(family(connection, client)) for client in clients}
    clients = sorted({entry for each in families for entry in each})
    versions = connection.execute(select(schema.clients).where(schema.clients.c.client.in_(clients))).all()
    own = {record for t in schema.OF_CLIENTS for record in _where(connection, t.c.id, t.c.client, clients)}
    records, keys = _with_earlier(connection, own.union(misfiled)), keys_of_clients(clients)
    misfiled = records - own - _passed_on(connection, records)
    standing = (select(t.c.client).where(t.c.id.in_(misfiled), schema.live(t)) for t in schema.OF_CLIENTS)
    others = set(connection.scalars(union(*standing)))
    with changeable(connection, schema.APPEND_ONLY):
        _drop_hashes(
            connection, schema.imports.c.marks, np.concatenate([keys, *_hashes(connection, records)])
        )
        _drop_hashes(connection, schema.extracts.c.clients, keys)
        for table in reversed(schema.metadata.sorted_tables):
            if about := _about(table, clients, records):
                connection.execute(delete(table).where(or_(*about)))
        # Who did what, and when, stays.
        theirs = update(schema.audit).where(schema.audit.c.client.in_(clients))
        connection.execute(theirs.values(client=None, detail="", facts=""))
        _redact(connection, {version.name for version in versions})
        cuts = _cut_references(connection, keys, known)
    identities = sorted({Identity.of(each.client_id, each.name, each.birth_date) for each in versions})
    on_file = {version.client for version in versions}
    people = sum(bool(each & on_file) for each in families)
    return Purged(people, clients, identities, cuts, sorted(misfiled), others)


def _about(table: Table, clients: Collection[UUID], records: Collection[UUID]) -> list[Any]:
    """Any of these makes a row theirs: it names one of them, or hangs on one of their records."""
    if table is schema.audit:
        return []
    ids = [column for column in table.c if isinstance(column.type, schema.Id) and not column.foreign_keys]
    if "client" in table.c:  # its other ids may be of the client for whom it was entered by mistake
        return [table.c.client.in_(clients), *(column.in_(records) for column in ids if column.name == "id")]
    return [column.in_(records) for column in ids]


def _with_earlier(connection: Connection, records: set[UUID]) -> set[UUID]:
    """With the versions that they superseded, perhaps under another client, and a merge's copies of those."""
    ended, copied = schema.retirements.c, schema.duplicates.c
    links = (ended.record, ended.successor), (copied.record, copied.original)
    while more := {each for link in links for each in _where(connection, *link, records)} - records:
        records = records | more
    return records


def _passed_on(connection: Connection, records: set[UUID]) -> set[UUID]:
    """Those that have since proved to be another's, whom a clinic that has not heard so must not deprive."""
    ended = schema.retirements.c
    links = connection.execute(select(ended.record, ended.successor).where(ended.record.in_(records)))
    return _with_earlier(connection, {old for old, new in links if new and new not in records})


def _where(connection: Connection, wanted: Column[Any], key: Column[Any], ids: Collection[UUID]) -> set[UUID]:
    return set(connection.scalars(select(wanted).where(key.in_(ids))))


def possible_hashes(sameness: Sameness, rows: Arrays) -> Bits:
    """Every hash that an import can have kept of these records."""
    own = sameness.hashes(keys_of(rows["client"]), rows)
    outcomes = (mixed(own, np.full(len(own), outcome)) for outcome in (UNKNOWN, 0, 1))
    return np.concatenate([own, *outcomes, *(statements(own, name, rows[name]) for name in sameness.details)])


def _hashes(connection: Connection, records: Collection[UUID]) -> list[Bits]:
    kinds = {schema.clients: CLIENT, schema.assessments: ASSESSMENT, schema.discharges: DISCHARGE}
    return [
        possible_hashes(sameness, load_columns(connection, select(table).where(table.c.id.in_(records))))
        for table, sameness in kinds.items()
    ]


def _drop_hashes(connection: Connection, column: Column[bytes], hashes: Bits) -> None:
    table = column.table
    for row in connection.scalars(select(table.c.id).where(column.is_not(None))).all():
        held = unpack_hashes(connection.execute(select(column).filter_by(id=row)).scalar_one())
        if (theirs := np.isin(held, hashes)).any():
            connection.execute(update(table).filter_by(id=row).values({column: pack_hashes(held[~theirs])}))


def _redact(connection: Connection, names: Collection[str]) -> None:
    for column in _LABELS if any(names) else ():
        typed = schema.audit.c.action.not_in(ABOUT_STAFF) if column.table is schema.audit else true()
        for text in connection.scalars(select(column).where(typed).distinct()).all():
            if names_any(text, names):
                connection.execute(update(column.table).where(typed, column == text).values({column: ERASED}))


def names_any(text: str, names: Collection[str]) -> bool:
    """Whether it has every word of one of these names, in any order."""
    return any(words and words <= _words(text) for words in map(_words, names))


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W\d_]{2,}", fold(text)))


def _cut_references(connection: Connection, gone: Bits, known: Sequence[RemovedCase]) -> list[RemovedCase]:
    table, made = schema.reference_sets, list[RemovedCase]()
    for reference, head in connection.execute(select(table.c.id, table.c.head)).all():
        cases, keys = unpack_cases(
            connection.execute(select(table.c.cases).filter_by(id=reference)).scalar_one()
        )
        rows, cuts = remaining_cases(cases, keys, gone, known)
        if len(rows) < len(cases):
            head = msgspec.json.encode(msgspec.json.decode(head) | {"size": len(rows)}).decode()
            values = {"head": head, "cases": pack_cases(cases.take(rows), keys[rows])}
            connection.execute(update(table).filter_by(id=reference).values(values))
            _drop_neighbours(connection, reference, cases.take(np.delete(np.arange(len(cases)), rows)))
            made += cuts
    return made


def _drop_neighbours(connection: Connection, reference: UUID, gone: Cases) -> None:
    """From the lists in other people's signed results. The counts that were signed stay as they were."""
    table = schema.signatures
    for answers, outcome in zip(map(bytes.decode, gone.answers.tolist()), gone.outcome.tolist(), strict=True):
        listing = select(table.c.id, table.c.shown).filter_by(reference=reference)
        for signature, shown in connection.execute(
            listing.where(table.c.shown.contains(answers, autoescape=True))
        ).all():
            result = RESULT.from_json(shown, Result)
            assert result.similar
            nearest = list(result.similar.nearest)
            # Of several who are just alike, any one will do.
            if alike := [each for each in nearest if (each.answers, each.outcome) == (answers, outcome)]:
                nearest.remove(alike[-1])
                result = replace(result, similar=replace(result.similar, nearest=tuple(nearest)))
                connection.execute(update(table).filter_by(id=signature).values(shown=RESULT.to_json(result)))
