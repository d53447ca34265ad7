"""Kill a working process at random moments, and check what is left: `python -m tests.kills 200`."""

import itertools
import multiprocessing
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from core.instruments.instrument import instrument_text
from db import schema
from db.access.accounts import add_account, change_password
from db.access.keyring import change_key, key_change_waits
from db.access.opening import create_clinic, open_clinic, unlock_clinic
from db.engine import keys
from db.engine.connections import check_integrity
from db.engine.keys import Login, WrongPasswordError
from db.transfer.imports import import_cohort
from tests.records import live_rows, made_up_cohort, rows_of
from tests.visits import complete_draft, new_client, sign_draft

KINDS = ("signing", "importing", "changing a password", "changing the key")
IMPORTED = 200  # clients in each import
KILLS_FOR_EACH_CLINIC = 20  # so that checking all of it each time stays quick
COLLEAGUE = Login("Clinician B", "placeholder password")


def login(password):
    return Login("Supervisor A", f"placeholder {password}")


def work(location, password, kind, label, pipe):
    """Do one kind of thing for ever. Each is announced before it begins, which acknowledges the last."""
    keys.MEMORY_KIB = 64  # so that kills fall among the writes, and not all in Argon2
    clinic, cohort = open_clinic(location, login(password)), made_up_cohort(IMPORTED)
    for name in (f"{label}.{number}" for number in itertools.count()):
        pipe.send(name)
        if kind == "signing":
            sign_draft(clinic, complete_draft(new_client(clinic, name)))
        elif kind == "importing":
            clients = replace(cohort.clients, client_id=f"{name}/" + cohort.clients.client_id)
            import_cohort(clinic, replace(cohort, clients=clients), name)
        elif kind == "changing the key":
            assert change_key(clinic)
        else:
            change_password(clinic, login(password).password, login(name).password)
            password = name


def kill_once(location, password, kind, label, chance):
    """Returns the names of what was acknowledged, and of what was under way."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    child = context.Process(target=work, args=(location, password, kind, label, theirs))
    child.start()
    theirs.close()
    with ours:
        try:
            names, began = [ours.recv()], time.monotonic()
            names.append(ours.recv())
            # However slow the machine, the kill can fall anywhere in the work.
            time.sleep(chance.uniform(0, max(0.15, 1.5 * (time.monotonic() - began))))
            assert child.is_alive(), "the worker failed by itself"
        finally:
            child.kill()
            child.join()
        with suppress(EOFError, OSError):
            while True:
                names.append(ours.recv())
    return names[:-1], names[-1]


def survive(location, kills, chance):
    """Returns how many writes were acknowledged."""
    password, acknowledged = "first", {kind: set() for kind in KINDS}
    first, recovery_key = create_clinic(location, "Example clinic", instrument_text(), login(password))
    add_account(first, COLLEAGUE.name, "clinician", COLLEAGUE.password)
    first.close()
    for number in range(kills):
        kind = KINDS[number % len(KINDS)]
        done, under_way = kill_once(location, password, kind, number, chance)
        acknowledged[kind].update(done)
        # Whoever comes first finds the files just as the kill left them.
        with closing(unlock_clinic(location, Login("", recovery_key))) as clinic:
            check(clinic, acknowledged)
        unlock_clinic(location, COLLEAGUE).close()
        candidates = [done[-1], under_way] if kind == "changing a password" else [password]
        working = [candidate for candidate in candidates if opens(location, login(candidate))]
        assert len(working) == 1, f"{len(working)} passwords work after kill {number}"
        (password,) = working
        assert not list(Path(location).glob(".*"))
        with closing(open_clinic(location, COLLEAGUE)) as clinic:
            assert not key_change_waits(clinic)
    return sum(map(len, acknowledged.values()))


def opens(location, attempt):
    with suppress(WrongPasswordError):
        open_clinic(location, attempt).close()
        return True
    return False


def check(clinic, acknowledged):
    """All that was acknowledged is there, and all that is there is whole, with its audit event."""
    check_integrity(clinic.engine)
    ids = {row.client: row.client_id for row in live_rows(clinic, schema.clients)}
    assessed = {ids[row.client] for row in live_rows(clinic, schema.assessments)}
    events = Counter(row.action for row in rows_of(clinic, schema.audit))
    signed = {name for name in assessed if "/" not in name}
    assert signed >= acknowledged["signing"]
    assert len(signed) == len(rows_of(clinic, schema.signatures)) == events["assessment_signed"]
    imports = Counter(name.split("/")[0] for name in assessed - signed)
    assert set(imports) >= acknowledged["importing"]
    assert set(imports.values()) <= {IMPORTED}
    assert len(imports) == events["file_imported"] == (len(ids) - events["client_added"]) / IMPORTED
    assert events["password_changed"] >= len(acknowledged["changing a password"])
    assert events["key_changed"] >= len(acknowledged["changing the key"])


def main(kills):
    keys.MEMORY_KIB, chance, writes = 64, random.Random(), 0
    for done in range(0, kills, KILLS_FOR_EACH_CLINIC):
        with tempfile.TemporaryDirectory() as folder:
            writes += survive(folder, count := min(KILLS_FOR_EACH_CLINIC, kills - done), chance)
        print(
            f"{done + count} kills: all {writes:,} acknowledged writes kept, and nobody locked out",
            flush=True,
        )


if __name__ == "__main__":
    main(int(sys.argv[1]))
