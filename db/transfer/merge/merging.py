"""Merging a workstation's backup into a clinic: a union of rows, in one transaction."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from uuid import UUID

from sqlalchemy import Connection, Table, distinct, exists, func, insert, select, union

from core.instruments.versions import joined_alike
from core.progress import Progress, part, quiet
from db import schema
from db.access.keyring import clinic_keys
from db.backup.read import HeldKeys, last_activity, open_backup
from db.caseload.summary import catch_up, mark_stale, summarise
from db.clinic import Change, Clinic
from db.engine.bulk import Rows, count_rows, insert_rows
from db.engine.folders import file_errors
from db.engine.keys import Login
from db.engine.locks import scratch_folder
from db.erased import erasures_in
from db.formats.details import Detail
from db.records.instrument_versions import check_same_meaning, make_room_for
from db.records.mergers import FEW, Only
from db.records.referrals import follow_assessments
from db.rights.erasure import purge_copy, scrub, take_erasures, unknown_erasures
from db.transfer.merge.conflicts import conflicts_in
from db.transfer.merge.counts import RecordCounts
from db.transfer.merge.duplicates import find_duplicates
from db.transfer.merge.excerpt import excerpt_for
from db.transfer.merge.missing import Missing
from db.transfer.merge.realigning import realign
from db.transfer.merge.rehearsal import Rehearsal, empty_stage
from db.transfer.reference_file import check_alike, recognise_own_clients

_ELSEWHERE = UUID(int=0)  # the home of an account made on a restored copy of this very clinic
_REHEARSALS = 3  # after so many have been overtaken by others' work, they are made to wait


@dataclass(frozen=True)
class Merged:
    """What a merge did, or would do."""

    origin: Detail  # which clinic, as of when
    rows: int  # new rows of any kind, the audit log's included
    clients: int  # these three are the changes in what counts, and so can be negative
    assessments: int
    discharges: int
    corrections: int
    repeats: int
    # These two are as it leaves them. A small merge looks only at the clients whom it concerns.
    conflicts: int
    shared_ids: int
    drafts: int
    erased: int = 0  # clients who go from here, because they were erased there
    kept_out: int = 0  # and the other way round
    widened: bool = False  # whether the instrument gains items or codes that only the workstation had


def merge(
    clinic: Clinic, path: Path, login: Login, *, preview: bool = False, progress: Progress = quiet
) -> Merged:
    """`login` opens the backup. A preview works it all out in the same way, and keeps nothing."""
    held = HeldKeys(clinic.id, clinic_keys(clinic))
    with clinic.reading("supervisor") as target:  # which refuses a clinician before any long work
        erasures = erasures_in(target)
    with (
        file_errors(path),
        scratch_folder() as scratch,
        open_backup(path, scratch, login, held, part(progress, 0.1, 0.1)) as (backup, _),
    ):
        check_alike(clinic, path.name, synthetic=backup.synthetic)
        with backup.writing() as source:
            # Our erasures hold for the backup before anything crosses, and its own hold here afterwards.
            kept_out = purge_copy(source, erasures)
            work = _Merge(clinic, backup, source, path.name, len(erasures), preview, part(progress, 0.1, 1))
            merged = work.rehearsed() or work.in_place()
    if merged.rows and not preview:
        recognise_own_clients(clinic)
    if merged.erased and not preview:
        scrub(clinic)
    return replace(merged, kept_out=merged.kept_out + kept_out)


@dataclass(frozen=True)
class _Merge:
    """Two ways to the same result."""

    clinic: Clinic
    backup: Clinic
    source: Connection
    file_name: str
    erasures: int  # how many the clinic had when the source was purged
    preview: bool
    progress: Progress

    def rehearsed(self) -> Merged | None:
        """Writers hardly wait for this one. None if the merge is too far-reaching for it."""
        clinic, theirs = self.clinic, self.backup.instrument
        if not joined_alike(clinic.instrument, theirs):
            return None
        for _ in range(_REHEARSALS):
            with empty_stage() as stage:
                with clinic.reading("supervisor") as target, clinic.reading() as later:
                    missing = Missing(clinic, target, self.source)
                    erasures = unknown_erasures(target, erasures_in(self.source))
                    excerpt = excerpt_for(target, later, missing, erasures)
                    if excerpt is None or count_rows(target, schema.erasures) != self.erasures:
                        return None
                    rehearsal = Rehearsal(stage, target, excerpt)
                    if make_room_for(clinic, stage, self.file_name, theirs) != clinic:
                        return None
                    check_same_meaning(target, self.source, self.file_name)
                before = RecordCounts(stage)
                unite = partial(self._unite, clinic, stage, excerpt.new.items(), missing.total)
                if self.preview or not (missing.total or erasures):
                    after, _ = unite()
                else:
                    with clinic.writing("supervisor") as target:
                        if not rehearsal.still_holds(target):
                            continue
                        _add_names(clinic, target, self.source)
                        with rehearsal.written_to(target):
                            after, _ = unite()
                            summarise(clinic, stage, None, part(self.progress, 0.9, 1))
                        take_erasures(clinic, target, erasures)
                        self.progress(1)  # the last chance to cancel
                if erased := purge_copy(stage, erasures):  # only to count them
                    after = RecordCounts(stage)
                return replace(self._report(stage, missing, after.gains(before), None), erased=erased)
        return None

    def in_place(self) -> Merged:
        with self.clinic.writing("supervisor") as target:
            catch_up(self.clinic, target)
            clinic = make_room_for(self.clinic, target, self.file_name, self.backup.instrument)
            check_same_meaning(target, self.source, self.file_name)
            realign(self.source, self.backup.instrument, clinic.instrument)
            before, kept_out = RecordCounts(target), 0
            if len(erasures := erasures_in(target)) != self.erasures:
                kept_out = purge_copy(self.source, erasures)
            missing = Missing(clinic, target, self.source)
            after, weighed = self._unite(clinic, target, missing.batches(), missing.total)
            if erased := take_erasures(clinic, target, erasures_in(self.source)):
                after = RecordCounts(target)
            # The clients whose clinical records now say anything else, unless they are many.
            changed = after.recounted(before)
            changed = None if changed is None or len(changed | weighed) > FEW else changed | weighed
            # A correction can put one record in another's place, which no count shows.
            suspects = None if missing.count(schema.retirements) else changed
            merged = self._report(target, missing, after.gains(before), suspects)
            if not self.preview:
                catch_up(clinic, target, part(self.progress, 0.9, 1), changed)
            self.progress(1)  # the last chance to cancel
            if self.preview:
                target.rollback()
        return replace(merged, erased=erased, kept_out=kept_out, widened=clinic != self.clinic)

    @cached_property
    def _origin(self) -> Detail:
        return Detail(self.backup.name, as_of=last_activity(self.backup), synthetic=self.backup.synthetic)

    def _unite(
        self, clinic: Clinic, target: Connection, batches: Iterable[tuple[Table, Rows]], total: int
    ) -> tuple[RecordCounts, set[UUID]]:
        """Returns what then counts, and the clients whose twins are more than plain copies."""
        _add_names(clinic, target, self.source)
        if not total:
            return RecordCounts(target), set()
        done = 0
        for table, rows in batches:
            insert_rows(target, table, table.c.keys(), rows)
            if table is schema.audit:
                mark_stale(target, rows)
            done += len(rows)
            self.progress(0.5 * done / total)
        owners, weighed = find_duplicates(target, part(self.progress, 0.5, 0.9))
        change = clinic.log(target, "backup_merged", detail=self._origin)
        kept = _keep_clients_in_use(change)
        for client in follow_assessments(change):
            clinic.log(target, "referral_updated", client=client)
        return RecordCounts(target, None if kept else owners), weighed

    def _report(self, target: Connection, missing: Missing, gains: list[int], suspects: Only) -> Merged:
        clients, assessments, discharges, repeats = gains
        return Merged(
            origin=self._origin,
            rows=missing.total,
            clients=clients,
            assessments=assessments,
            discharges=discharges,
            corrections=missing.count(schema.retirements),
            repeats=repeats,
            conflicts=len(conflicts_in(target, suspects)),
            shared_ids=_shared_ids(target),
            drafts=count_rows(self.source, schema.drafts),
        )


def _add_names(clinic: Clinic, target: Connection, source: Connection) -> None:
    """Other clinics' users sign records and appear in the audit log, but cannot sign in here."""
    known = set(target.scalars(select(schema.users.c.id)))
    for user in source.execute(select(schema.users)):
        if user.id not in known:
            home = _ELSEWHERE if user.clinic == clinic.id else user.clinic
            target.execute(insert(schema.users), user._asdict() | {"clinic": home, "disabled": True})


def _keep_clients_in_use(change: Change) -> bool:
    """One side may have withdrawn the import that brought a client whom the other side has since seen."""
    if not change.connection.scalar(select(schema.imports.c.id).where(~schema.live(schema.imports)).limit(1)):
        return False
    clients, other = schema.clients, schema.clients.alias()
    in_use = union(
        *(
            select(table.c.client).where(schema.live(table))
            for table in (schema.assessments, schema.discharges)
        ),
        select(schema.drafts.c.client),
    ).subquery()
    query = (
        select(*(column for column in clients.c if column.name not in ("id", "event")))
        .join(schema.audit)
        .where(clients.c.event.in_(select(schema.retirements.c.record)))
        .where(~exists().where(other.c.client == clients.c.client, schema.live(other)))
        .where(clients.c.client.in_(select(in_use.c.client)))
        .order_by(schema.audit.c.at)
    )
    latest = {row.client: row for row in change.connection.execute(query)}
    for row in latest.values():
        change.add(clients, **row._asdict())
    return bool(latest)


def _shared_ids(connection: Connection) -> int:
    clients = schema.clients
    shared = select(clients.c.client_id).where(schema.live(clients)).group_by(clients.c.client_id)
    shared = shared.having(func.count(distinct(clients.c.client)) > 1)
    return connection.execute(select(func.count()).select_from(shared.subquery())).scalar_one()
