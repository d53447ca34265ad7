"""Merging a workstation's backup into a clinic: a union of rows, in one transaction."""

from dataclasses import dataclass, replace
from pathlib import Path
from uuid import UUID

from sqlalchemy import Connection, distinct, exists, func, insert, select, union

from core.dates import local_time
from core.instruments.versions import joined_alike, rewordings
from core.progress import Progress, part, quiet
from db import schema
from db.access.keyring import clinic_keys
from db.backup.read import HeldKeys, last_activity, open_backup
from db.caseload.summary import catch_up, mark_stale, reading_caseload, summarise
from db.clinic import Change, Clinic
from db.engine.bulk import count_rows, insert_rows
from db.engine.folders import file_errors
from db.engine.keys import Login
from db.engine.locks import scratch_folder
from db.erased import erasures_in
from db.formats.details import Detail
from db.records.instrument_versions import check_same_meaning, make_room_for
from db.records.mergers import FEW
from db.records.referrals import follow_assessments
from db.rights.erasure import purge_copy, scrub, take_erasures
from db.transfer.merge.census import Census
from db.transfer.merge.conflicts import conflicts_in
from db.transfer.merge.duplicates import find_duplicates
from db.transfer.merge.missing import Missing
from db.transfer.merge.realigning import realign
from db.transfer.merge.rehearsal import Rehearsal, concerned, empty_stage
from db.transfer.reference_file import check_alike, recognise_own_clients

_ELSEWHERE = UUID(int=0)  # the home of an account made on a restored copy of this very clinic
_REHEARSALS = 3  # after so many have been overtaken by others' work, they are made to wait


@dataclass(frozen=True)
class Merged:
    """What a merge did, or would do."""

    origin: str  # which clinic, as of when
    rows: int  # new rows of any kind, the audit log's included
    clients: int  # these three are the changes in what counts, and so can be negative
    assessments: int
    discharges: int
    corrections: int
    repeats: int
    conflicts: (
        int  # these two are as it leaves them; a small merge looks only at the clients whom it concerns
    )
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
            # Each side's erasures hold for the other, before anything crosses.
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
        if rewordings([clinic.instrument], [theirs]) or not joined_alike(clinic.instrument, theirs):
            return None
        for _ in range(_REHEARSALS):
            with empty_stage() as stage:
                with reading_caseload(clinic, "supervisor") as target:
                    missing = Missing(clinic, target, self.source)
                    whom = concerned(target, missing)
                    if whom is None or count_rows(target, schema.erasures) != self.erasures:
                        return None
                    rehearsal = Rehearsal(stage, target, missing, whom)
                if make_room_for(clinic, stage, self.file_name, theirs) != clinic:
                    return None
                merged, _ = self._unite(clinic, stage, missing, Census(stage))
                if self.preview:
                    return merged
                summarise(clinic, stage, None, part(self.progress, 0.9, 1))
                rehearsal.note_changes()
                with clinic.writing("supervisor") as target:
                    if rehearsal.still_holds(target):
                        _add_names(clinic, target, self.source)
                        rehearsal.perform(target)
                        self.progress(1)  # the last chance to cancel
                        return merged
        return None

    def in_place(self) -> Merged:
        with self.clinic.writing("supervisor") as target:
            catch_up(self.clinic, target)
            clinic = make_room_for(self.clinic, target, self.file_name, self.backup.instrument)
            check_same_meaning(target, self.source, self.file_name)
            realign(self.source, self.backup.instrument, clinic.instrument)
            before = Census(target)
            erased, kept_out = take_erasures(clinic, target, erasures_in(self.source)), 0
            if len(erasures := erasures_in(target)) != self.erasures:
                kept_out = purge_copy(self.source, erasures)
            merged, changed = self._unite(clinic, target, Missing(clinic, target, self.source), before)
            if not self.preview:
                catch_up(clinic, target, part(self.progress, 0.9, 1), changed)
            self.progress(1)  # the last chance to cancel
            if self.preview:
                target.rollback()
        return replace(merged, erased=erased, kept_out=kept_out, widened=clinic != self.clinic)

    def _unite(
        self, clinic: Clinic, target: Connection, missing: Missing, before: Census
    ) -> tuple[Merged, set[UUID] | None]:
        """Also the clients whose clinical records now say anything else, unless they are many."""
        as_of = last_activity(self.backup)
        origin = Detail(self.backup.name, as_of=as_of, synthetic=self.backup.synthetic)
        _add_names(clinic, target, self.source)
        total, done = missing.count(*schema.APPEND_ONLY), 0
        for table in schema.APPEND_ONLY:
            for rows in missing.rows(table):
                insert_rows(target, table, table.c.keys(), rows)
                if table is schema.audit:
                    mark_stale(target, rows)
                done += len(rows)
                self.progress(0.5 * done / total)
        weighed: set[UUID] = set()
        if total:
            weighed = find_duplicates(target, part(self.progress, 0.5, 0.9))
            change = clinic.log(target, "backup_merged", detail=origin)
            _keep_clients_in_use(change)
            for client in follow_assessments(change):
                clinic.log(target, "referral_updated", client=client)
        after = Census(target)
        clients, assessments, discharges, repeats = after.gains(before)
        changed = after.recounted(before)
        changed = None if changed is None or len(changed | weighed) > FEW else changed | weighed
        corrections = missing.count(schema.retirements)
        merged = Merged(
            origin=f"{self.backup.title} as of {local_time(as_of)}",
            rows=total,
            clients=clients,
            assessments=assessments,
            discharges=discharges,
            corrections=corrections,
            repeats=repeats,
            # A correction can put one record in another's place, which no count shows.
            conflicts=len(conflicts_in(target, None if corrections else changed)),
            shared_ids=_shared_ids(target),
            drafts=count_rows(self.source, schema.drafts),
        )
        return merged, changed


def _add_names(clinic: Clinic, target: Connection, source: Connection) -> None:
    """Other clinics' users sign records and appear in the audit log, but cannot sign in here."""
    known = set(target.scalars(select(schema.users.c.id)))
    for user in source.execute(select(schema.users)):
        if user.id not in known:
            home = _ELSEWHERE if user.clinic == clinic.id else user.clinic
            target.execute(insert(schema.users), user._asdict() | {"clinic": home, "disabled": True})


def _keep_clients_in_use(change: Change) -> None:
    """One side may have withdrawn the import that brought a client whom the other side has since seen."""
    if not change.connection.scalar(select(schema.imports.c.id).where(~schema.live(schema.imports)).limit(1)):
        return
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
    for latest in {row.client: row for row in change.connection.execute(query)}.values():
        change.add(clients, **latest._asdict())


def _shared_ids(connection: Connection) -> int:
    clients = schema.clients
    shared = select(clients.c.client_id).where(schema.live(clients)).group_by(clients.c.client_id)
    shared = shared.having(func.count(distinct(clients.c.client)) > 1)
    return connection.execute(select(func.count()).select_from(shared.subquery())).scalar_one()
