"""A client whose every detail can be told from anyone else's, and a search of a clinic for what is left."""

from dataclasses import replace
from datetime import date

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from msgspec import structs

from db import schema
from db.analysis.references import current_reference, publish_default
from db.engine.connections import PAGE_SIZE, file_of
from db.formats.references import unpack_cases
from db.records.assessments import strike_out
from db.records.assignments import assign_client
from db.records.clients import edit_client, find_client
from db.records.corrections import merge_clients, move_record
from db.records.discharges import record_discharge
from db.records.drafts import Content, Draft, save_draft
from db.rights.entries import client_with_id
from db.rights.opt_outs import opt_in, opt_out
from db.transfer.imports import import_cohort
from tests.cohorts import answers, cohort_of
from tests.records import rows_of
from tests.visits import complete_draft, days_ago, found, new_client, sign_draft

ID, NAME, NOTE, BORN = "Zzmarkerid", "Zzmarker Zzname", "Zzmarkernote", date(1931, 2, 3)
BASELINE = {"h2a": 8, "h2b": 8, "h2c": 8, "h2d": 8, "h2e": 8, "h2f": 0}
OTHERS = 60


def own_answers(number):
    return BASELINE | {"h2g": number}


def extract(*, note=NOTE, named=True, with_them=True):
    """The others are independent in the items that mark them out. They are the last client."""
    rows = [(n, 0, answers(h2g=n % 7, h2h=n % 5, h2i=n % 4), int(n % 3 == 0)) for n in range(OTHERS)]
    if not with_them:
        return cohort_of(rows)
    cohort = cohort_of([*rows, (OTHERS, 0, answers(**BASELINE), 1)], [(OTHERS, 30, "home")])
    cohort.clients.client_id[-1], cohort.assessments.note[-1] = ID, note
    if named:
        cohort.clients.name[-1], cohort.clients.birth_date[-1] = NAME, BORN
    return cohort


def mark_everywhere(clinic):
    """Returns them, with a row in every table. N-1's signed result has them as its nearest neighbour."""
    import_cohort(clinic, extract(), "extract.csv")
    import_cohort(clinic, extract(note=f"{NOTE} again"), f"more on {NAME}.csv")
    reference = publish_default(clinic)
    client = find_client(clinic, client_with_id(clinic, ID))
    client = edit_client(clinic, client, replace(client, name=f"{NAME}-Married"))

    def sign(whose, ago, number, decision="do_not_refer", **content):
        draft = complete_draft(whose, ago, decision, **own_answers(number))
        draft = replace(draft, content=structs.replace(draft.content, note=NOTE, **content))
        return sign_draft(clinic, draft, current_reference(clinic))

    first = sign(client, 50, 1)
    amended = sign(client, 50, 2, amends=first.id, reason=NOTE)
    strike_out(clinic, sign(client, 40, 3), NOTE)
    with clinic.changing("outcome_given", client=client.id) as change:  # as another instrument would allow
        change.add(schema.given_outcomes, client=client.id, date=amended.date, outcome=1, reason=NOTE)
    second_entry = new_client(clinic, "Zzsecondid", NAME)
    sign(second_entry, 30, 4)
    merge_clients(clinic, client, second_entry)
    move_record(clinic, sign(new_client(clinic, "W-1", "Wrong Client"), 20, 5, "refer"), client, NOTE)
    assign_client(clinic, client.id, clinic.user.id)
    record_discharge(clinic, client.id, days_ago(0), "hospital")
    save_draft(clinic, Draft(client, Content(note=NOTE, answers={"h2a": "8"})))
    opt_out(clinic, client.id)
    opt_in(clinic, client.id)
    near = complete_draft(new_client(clinic, "N-1", "Near By"), **BASELINE | {"h2a": 6})
    sign_draft(clinic, near, reference)
    found(clinic, NAME)  # brings the lists up to date
    return client


def decrypted(clinic):
    """Every byte of every page of the database and its journal, free space included, without SQLite."""
    file = file_of(clinic.engine)
    main, journal = file.path.read_bytes(), file.path.with_name("clinic.db-wal")
    pages = [main[at : at + PAGE_SIZE] for at in range(0, len(main), PAGE_SIZE)]
    frames = journal.read_bytes() if journal.exists() else b""
    pages += [frames[at + 24 : at + 24 + PAGE_SIZE] for at in range(32, len(frames), PAGE_SIZE + 24)]
    return b"".join(
        Cipher(algorithms.AES(file.key), modes.CBC(page[-80:-64])).decryptor().update(page[:-80])
        for page in pages
    )


def on_server(clinic):
    """Every byte of the files of its tables and indexes. It takes a superuser."""
    files = "SELECT pg_read_binary_file(pg_relation_filepath(oid)) FROM pg_class"
    with clinic.reading() as connection:
        connection.exec_driver_sql("CHECKPOINT")
        ours = f"{files} WHERE relnamespace = current_schema()::regnamespace AND relkind IN ('r', 'i')"
        return b"".join(connection.exec_driver_sql(ours).scalars())


def traces(clinic):
    """Which of the client's marks the clinic holds anywhere."""
    held = repr(
        [list(map(str, row)) for table in schema.metadata.sorted_tables for row in rows_of(clinic, table)]
    ).encode()
    held += b"".join(
        unpack_cases(row.cases)[0].answers.tobytes() for row in rows_of(clinic, schema.reference_sets)
    )
    if clinic.folder:
        held += decrypted(clinic)
    marks = {
        "id": ID,
        "name": "Zzname",
        "note": NOTE,
        "birth date": str(BORN),
        "second id": "Zzsecondid",
        "answers": "8|8|8|8|8|0",
    }
    return {name for name, mark in marks.items() if mark.lower().encode() in held.lower()}
