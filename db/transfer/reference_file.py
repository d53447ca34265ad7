"""A published reference as one encrypted file, for a workstation that has no history of its own.

The file has what `PublishedCases` keeps of each case, and no id, name or date. So that nobody votes on
themselves, a case keeps its client's key where that takes the id, the name and the birth date together to
work out. A key made from less could be found by trying ids, so it is left out, and the workstation
recognises those cases among its own records. The file also carries the clinic's erasures.
"""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from uuid import UUID, uuid5

import msgspec
import numpy as np
from sqlalchemy import Connection, select

from core.columns import Bits
from core.errors import UserError
from core.instruments.instrument import Instrument
from core.prediction.methods import METHODS
from core.records.cases import Cases, select_cases
from core.records.impact import read_by
from core.records.matching.hashing import client_key
from core.records.matching.identity import client_uuid
from core.saving import REFERENCE_START, is_reference_file, replacing
from db import schema
from db.access.late_events import log_now_or_later
from db.analysis.references import ReferenceMetadata, current_reference, put_in_use
from db.clinic import Change, Clinic
from db.engine.bulk import read_rows
from db.engine.folders import check_replaceable, file_errors
from db.engine.keys import Box, new_code, tidy_code
from db.erased import Erasure, cuts_of, erasures_in, remaining_cases
from db.formats.details import Detail
from db.formats.erasures import ERASURE
from db.formats.instruments import stored_instrument
from db.formats.keys import box_from_msgpack, box_to_msgpack
from db.formats.references import METADATA, FileContent, pack_cases, unpack_cases
from db.formats.stored import NewerFormatError
from db.records.course.history import load_history
from db.records.instrument_versions import make_room_for
from db.rights.erasure import scrub, take_erasures
from db.rights.opt_outs import unwilling

SUFFIX = "rlreference"
_FORMATS = (b"1", b"2")
_NO_KEY = 0


@dataclass(frozen=True)
class Received:
    number: int
    head: ReferenceMetadata
    erased: int  # clients here whom the sender had erased


def send_reference(clinic: Clinic, path: Path) -> str:
    """Write the reference in use, and return the new code that opens the file."""
    with clinic.reading("supervisor") as connection:
        reference = current_reference(clinic)
        if reference is None:
            raise UserError("No reference is in use yet. Publish one under Evaluation first.")
        keys = np.where(
            np.isin(reference.keys, _hard_to_guess(connection)), reference.keys, np.uint64(_NO_KEY)
        )
        instrument = _instrument_of(connection, reference.id)
        erasures = list(connection.scalars(select(schema.erasures.c.traces)))
    check_replaceable(path, is_reference_file, "a reference file")
    cases, code = pack_cases(reference.cases, keys), new_code()
    head = METADATA.dump(ReferenceMetadata.of(reference))
    content = FileContent(reference.id, reference.number, instrument, head, cases, erasures)
    box = Box.seal(msgspec.json.encode(content), tidy_code(code), REFERENCE_START)
    with replacing(path, own=True) as partial:
        partial.write_bytes(REFERENCE_START + _FORMATS[-1] + b"\n" + box_to_msgpack(box))
        detail = Detail(path.name, reference.number)
        log_now_or_later(clinic, "reference_sent", role="supervisor", detail=detail)
    return code


def receive_reference(clinic: Clinic, path: Path, code: str) -> Received:
    content = _read(path, code)
    head = METADATA.load(content.head, ReferenceMetadata)
    theirs = stored_instrument(content.instrument)
    check_alike(clinic, path.name, synthetic=head.synthetic)
    if head.method not in METHODS:
        raise NewerFormatError
    detail = Detail(head.source, content.number)
    with clinic.changing("reference_received", role="supervisor", detail=detail) as change:
        clinic = make_room_for(clinic, change.connection, path.name, theirs)
        connection, (cases, keys) = change.connection, unpack_cases(content.cases)
        keys = _with_own_clients(clinic, connection, head, theirs, cases, keys)
        erased = take_erasures(
            clinic, connection, [ERASURE.from_msgpack(each, Erasure) for each in content.erasures]
        )
        # The file may be older than an erasure, and its sender may not know who has opted out here.
        rows, _ = remaining_cases(cases, keys, unwilling(connection), cuts_of(erasures_in(connection)))
        cases, keys, head = cases.take(rows), keys[rows], msgspec.structs.replace(head, size=len(rows))
        _use(clinic, change, content.id, content.number, head, content.instrument, pack_cases(cases, keys))
    if erased:
        scrub(clinic)
    return Received(content.number, head, erased)


def recognise_own_clients(clinic: Clinic) -> None:
    """Call this after an import or a merge, which may bring clients who are in a received reference."""
    reference = current_reference(clinic)
    if reference is None or _NO_KEY not in reference.keys:
        return
    head = ReferenceMetadata.of(reference)
    with clinic.reading("supervisor") as connection:
        keys = _with_own_clients(
            clinic, connection, head, reference.instrument, reference.cases, reference.keys
        )
    if (keys == reference.keys).all():
        return
    cases = pack_cases(reference.cases, keys)
    with clinic.writing("supervisor") as connection:
        # Or this would undo a publication made meanwhile.
        if current_reference(clinic, reference) is reference:
            change = clinic.log(connection, "own_clients_recognised")
            toml = _instrument_of(connection, reference.id)
            _use(clinic, change, reference.id, reference.number, head, toml, cases)
            return
    recognise_own_clients(clinic)


def check_alike(clinic: Clinic, file_name: str, *, synthetic: bool) -> None:
    if synthetic != clinic.synthetic:
        theirs, ours = ("synthetic", "real") if synthetic else ("real", "synthetic")
        raise UserError(f"{file_name} holds {theirs} data, and this clinic {ours} data. The two never mix.")


def _instrument_of(connection: Connection, reference: UUID) -> str:
    query = select(schema.reference_sets.c.instrument).filter_by(id=reference)
    toml: str = connection.execute(query).scalar_one()
    return toml


def _read(path: Path, code: str) -> FileContent:
    with file_errors(path):
        raw = path.read_bytes()
    try:
        if not raw.startswith(REFERENCE_START):
            raise ValueError
        number, sealed = raw.removeprefix(REFERENCE_START).split(b"\n", 1)
        if number not in _FORMATS:
            raise NewerFormatError
        box = box_from_msgpack(sealed, Box)
    except ValueError:
        raise UserError(f"{path.name} is not a reference file, or it is damaged.") from None
    if (content := box.open(tidy_code(code), REFERENCE_START)) is None:
        raise UserError(f"That code does not open {path.name}. The code is wrong, or the file is damaged.")
    try:
        return msgspec.json.decode(content, type=FileContent)
    except msgspec.ValidationError:
        raise NewerFormatError from None


def _use(
    clinic: Clinic,
    change: Change,
    origin: UUID,
    number: int,
    head: ReferenceMetadata,
    toml: str,
    cases: bytes,
) -> None:
    # Its keys are not the original's, so it needs an id of its own.
    table, copy = schema.reference_sets, uuid5(origin, hashlib.sha256(cases).hexdigest())
    if not change.connection.scalar(select(table.c.id).filter_by(id=copy)):
        change.add(table, id=copy, number=number, head=METADATA.to_json(head), instrument=toml, cases=cases)
    put_in_use(clinic, change, copy)


def _hard_to_guess(connection: Connection) -> Bits:
    """The keys that were made from an id, a name and a birth date, all three."""
    columns = schema.clients.c["client", "client_id", "name", "birth_date"]
    keys = [
        client_key(UUID(bytes=client))
        for rows in read_rows(connection, columns)
        for client, client_id, name, born in rows
        if name and born and client == client_uuid(client_id, name, born)
    ]
    return np.array(keys, np.uint64)


def _with_own_clients(
    clinic: Clinic,
    connection: Connection,
    head: ReferenceMetadata,
    theirs: Instrument,
    cases: Cases,
    keys: Bits,
) -> Bits:
    """Give a case without a key that of a client here whose own case is the same in every respect."""
    history = load_history(clinic, connection)
    own = select_cases(
        read_by(theirs, replace(history.cohort, opted_out=None)), head.created.astimezone().date()
    ).cases
    own_keys, keys = history.client_keys[own.client], keys.copy()
    waiting = defaultdict(list)
    for row in np.flatnonzero(~np.isin(own_keys, keys)):
        waiting[own.answers[row], own.region[row], own.outcome[row]].append(own_keys[row])
    for row in np.flatnonzero(keys == _NO_KEY) if waiting else ():
        if same := waiting.get((cases.answers[row], cases.region[row], cases.outcome[row])):
            keys[row] = same.pop()
    return keys
