"""One person entered twice. A merger says so, and no record is rewritten.

Each entry keeps its own records, and readers take them together. So a later import or a workstation that
still uses the second entry adds to the same person, and undoing a merger puts everything back as it was.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, FromClause, Select, exists, select, true

from db.engine.bulk import as_query
from db.schema import clients, live, mergers

Only = Select[Any] | Collection[UUID] | None  # some clients, or all
FEW = 20_000  # clients; with more to look up, it is as quick to read them all


@dataclass(frozen=True)
class People:
    """Some clients, with every entry that is merged with one of them."""

    only: Only
    survivors: dict[UUID, UUID]  # for each of their merged entries, the one that stands for the person

    def survivor(self, entry: UUID) -> UUID:
        return self.survivors.get(entry, entry)

    def others(self, entry: UUID) -> list[UUID]:
        """The same person's other entries."""
        person = self.survivor(entry)
        return [other for other, survivor in self.survivors.items() if survivor == person and other != entry]

    def own(self, table: FromClause) -> ColumnElement[bool]:
        """The condition that a record is theirs."""
        if self.only is None:
            return true()
        chosen = table.c.client.in_(self.only)
        return chosen | table.c.client.in_(self.survivors) if self.survivors else chosen


def people(connection: Connection, only: Only = None) -> People:
    survivors = _survivors(connection)
    if survivors and only is not None:
        if isinstance(only, Select):
            merged = select(clients.c.client).where(
                clients.c.client.in_(survivors), clients.c.client.in_(only)
            )
            wanted = {survivors[entry] for entry in connection.scalars(merged)}
        else:
            wanted = {survivors[entry] for entry in only if entry in survivors}
        survivors = {entry: survivor for entry, survivor in survivors.items() if survivor in wanted}
    if isinstance(only, Collection) and len(only) > 1 and connection.dialect.name == "sqlite":
        only = as_query(clients.c.client, [entry.bytes for entry in only])
    return People(only, survivors)


def family(connection: Connection, client: UUID) -> set[UUID]:
    """The UUID of each entry of this person."""
    return {client, *people(connection, [client]).survivors}


def _survivors(connection: Connection) -> dict[UUID, UUID]:
    both = mergers.c["client", "survivor"]
    on_file = (exists().where(clients.c.client == entry, live(clients)) for entry in both)
    pairs = connection.execute(select(*both).where(live(mergers), *on_file)).all()
    persons: dict[UUID, frozenset[UUID]] = {}
    for one, other in pairs:
        person = frozenset((*persons.get(one, [one]), *persons.get(other, [other])))
        persons |= dict.fromkeys(person, person)
    # Two workstations may have merged the same entries in opposite directions.
    merged_away = {entry for entry, _ in pairs}
    return {entry: min(person - merged_away or person) for entry, person in persons.items()}
