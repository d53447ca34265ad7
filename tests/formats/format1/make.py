"""How the files beside this one were made. They are never made again: they stand for what users hold.

It runs only on the release that wrote format 1: from a checkout of commit 03a0c12,
`PYTHONPATH=. python make.py EMPTY_FOLDER`. Every client in it is made up.
"""

import csv
import json
import os
import random
import shutil
import sys
import tempfile
from datetime import date, timedelta
from fractions import Fraction
from pathlib import Path

from core.instrument import instrument_text, rai_hc
from core.result import assess
from db.backups import back_up
from db.clients import Details, add_client, edit_client, search_clients
from db.discharges import read_discharges, record_discharge, strike_out_discharge
from db.drafts import Content, Draft, save_draft
from db.imports import remember_choices
from db.merging import merge
from db.opening import create_clinic, open_clinic
from db.runs import run_evaluation
from db.travelling import receive_reference, send_reference
from msgspec.structs import replace

from app.main import main
from core.bayes.scenario import TOPICS, Origin, Scenario, starting
from core.evaluation.settings import Settings
from core.files.choices import Choices
from db import accounts, assessments, conflicts, keys, references, scenarios, withdrawals

PASSWORD = "placeholder password"
SUPERVISOR, CLINICIAN = keys.Login("Supervisor A", PASSWORD), keys.Login("Clinician B", PASSWORD)
ITEMS = [item.id for item in rai_hc().items]
METHODS = ("knn", "weighted", "prototypes")
FRAIL = "0|3|2|4|3|4|0|3|3|5|0|2|1|0|0|1|1|1|1"
BETTER = "0|2|1|3|2|3|0|2|2|4|0|1|0|0|0|0|1|1|0"
WELL = "0|0|0|2|0|0|0|0|0|3|0|0|0|1|0|0|0|0|0"
chance = random.Random(1)


def answers(joined):
    return {item: code for item, code in zip(ITEMS, joined.split("|"), strict=True) if code}


def made_up(frailty, outlook):
    daily = [str(min(6, max(0, round(frailty + n / 3 + chance.gauss(-1, 1))))) for n in range(10)]
    flags = [str(int(chance.random() < share)) for share in (0.4, 0.3, 0.2, 0.3, *[outlook] * 3)]
    return [*daily, chance.choice("0001234"), chance.choice("0122"), *flags]


def history(numbers):
    """Rows of an extract, with outcomes given, derived and unknown."""
    for number in numbers:
        frailty, outlook = chance.uniform(0, 4), chance.random()
        day, well = date(2019, 1, 1) + timedelta(chance.randrange(700)), chance.random() < outlook**2
        born = date(1925, 1, 1) + timedelta(chance.randrange(12_000))
        who = [f"C{number:03}", f"Client {number:03}", born, "FM"[number % 2], REGIONS[number % 3]]
        first, later = [*who, day, *made_up(frailty, outlook)], day + timedelta(chance.randrange(300, 420))
        if number % 20 == 0:
            yield [*first, "", "", "", "Never seen again"]
        elif number % 4 == 0:
            yield [*first, int(well), "", "", ""]
        elif number % 4 == 1:
            ending = "home" if well else chance.choice(["died", "long_term_care"])
            yield [*first, "", day + timedelta(chance.randrange(30, 300)), ending, ""]
        else:
            yield [*first, "", "", "", ""]
            yield [*who, later, *made_up(frailty + (-2 if well else 2), outlook), "", "", "", ""]


REGIONS = ("North", "Süd", "Lakes (east)")
HEADINGS = ["client_id", "name", "birth_date", "sex", "region", "assessment_date", *ITEMS]
HEADINGS += ["outcome", "discharge_date", "disposition", "note"]


def import_rows(clinic, name, rows):
    with (path := clinic.folder.parent / name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([HEADINGS, *rows])
    assert main(["import", str(path), "--clinic", str(clinic.folder), "--user", SUPERVISOR.name]) == 0


def client(clinic, client_id):
    return search_clients(clinic, client_id)[0]


def new_client(clinic, client_id, name):
    return add_client(clinic, Details(client_id, name, date(1940, 2, 29), "F", "North"))


def sign(clinic, whom, content):
    reference = references.current_reference(clinic)
    own = reference.own_row(whom.id) if reference else -1
    shown = assess(clinic.instrument, content.answers, reference, own)
    return assessments.sign(clinic, Draft(whom, content), shown)


def visit(day, joined, decision="refer", note=""):
    return Content(date=day, answers=answers(joined), decision=decision, note=note)


def predictions(clinic, reference, asked):
    own = client(clinic, "C002")
    theirs = reference.cases.answers[reference.own_row(own.id)].decode()
    for joined, row in (*((each, -1) for each in asked), (theirs, -1), (theirs, reference.own_row(own.id))):
        similar = assess(clinic.instrument, answers(joined), reference, row).similar
        yield {
            "method": reference.method,
            "answers": joined,
            "client": str(own.id) if row >= 0 else None,
            "voters": similar.voters,
            "positive": similar.positive,
            "call": similar.call,
            "nearest": similar.nearest[0].answers,
        }


def make(out, scratch):
    clinic, recovery_key = create_clinic(
        str(scratch / "clinic"), "Main office", instrument_text(), SUPERVISOR
    )
    accounts.add_account(clinic, CLINICIAN.name, "clinician", PASSWORD)
    accounts.disable_account(clinic, accounts.add_account(clinic, "Clinician C", "clinician", PASSWORD))
    accounts.set_idle_minutes(clinic, 25)
    clinician = open_clinic(str(clinic.folder), CLINICIAN)
    sign(
        clinician, new_client(clinician, "S-none", "Before Any Reference"), visit("2023-01-10", WELL, "defer")
    )

    rows = list(history(range(1, 301)))
    import_rows(clinic, "history.csv", rows)
    import_rows(clinic, "wrong.csv", history(range(901, 906)))
    withdrawals.withdraw_import(clinic, withdrawals.past_imports(clinic)[0])
    # A later file repeats two rows, and gives an outcome that the first lacked.
    lost = next(row for row in rows if row[0] == "C020")
    import_rows(clinic, "later.csv", [*rows[:2], [*lost[:-4], 1, "", "", lost[-1]], *history([301])])
    choices = Choices(columns={"ward": ":region", "bathing": "h2j"}, codes={"h3": {"ja": "1", "nein": "0"}})
    remember_choices(clinic, choices)

    every = ("cap", "knn", "weighted", "prototypes", "rule", "logistic")
    run_evaluation(clinic, Settings(sample=100, repeats=2))
    costs, span = (Fraction(1), Fraction(3)), {"start": date(2019, 2, 1), "end": date(2020, 12, 31)}
    run_evaluation(clinic, Settings(k=15, folds=3, threshold=Fraction(1, 4), costs=costs, seed=7, **span))
    kept = run_evaluation(clinic, Settings(methods=every))

    asked = [FRAIL, BETTER, WELL, *("|".join(made_up(n % 5, n / 8)) for n in range(8))]
    asked += ["|".join(c if chance.random() < 0.6 else "" for c in each.split("|")) for each in asked[:5]]
    asked.append("|" * 16 + "1||")
    predicted, codes, published, in_use = [], {}, {}, None
    for method in METHODS:
        reference = references.publish(clinic, references.propose(clinic, kept, method), replacing=in_use)
        published[method], in_use = reference, reference.id
        predicted += predictions(clinic, references.current_reference(clinic), asked)
        codes[method] = send_reference(clinic, out / f"{method}.rlreference")
        whom = new_client(clinician, f"S-{method}", f"Signed Under {method.title()}")
        first = sign(clinician, whom, visit("2023-02-01", FRAIL, note="Hb <7; “très” frail\n=1+1"))
        amended = replace(first.content, answers=answers(BETTER), amends=first.id, reason="Wrong column")
        sign(clinician, whom, amended)
        wrong = sign(clinician, whom, visit("2023-08-01", WELL, "do_not_refer"))
        assessments.strike_out(clinician, wrong, "Wrong client")
    references.go_back(clinic, published["knn"], replacing=in_use)

    whom = client(clinician, "S-knn")
    edit_client(clinician, whom, Details("S-knn", "Signed Under KNN, Renamed", whom.birth_date, "X", "Süd"))
    record_discharge(clinician, whom.id, date(2023, 9, 1), "died")
    with clinician.reading() as connection:
        (mistake,) = read_discharges(connection, whom)
    strike_out_discharge(clinician, mistake, "Another client")
    record_discharge(clinician, whom.id, date(2023, 9, 2), "home")
    record_discharge(clinician, client(clinician, "S-prototypes").id, date(2023, 9, 3), "other")
    last = sign(clinician, client(clinician, "S-weighted"), visit("2024-02-01", WELL, "do_not_refer"))
    save_draft(clinician, Draft(last.client, replace(last.content, amends=last.id, reason="Half done")))
    save_draft(clinician, Draft(whom, visit("2024-03-01", "0|3|||||||||1||||||||", None, "To finish")))
    save_draft(clinician, Draft(None, Content(date="1 Mar", answers={"h2j": "8"})))

    for topic in TOPICS:
        scenarios.save_scenario(clinic, topic, starting(topic))
    counts = {"from": "counts", "tp": "670", "fp": "202", "fn": "74", "tn": "640"}
    scenarios.save_scenario(clinic, "from a run", starting("single", counts, "KNN in North"))
    entries = starting("cutting", {"kind": "clinic"}).entries
    scenarios.save_scenario(
        clinic, "own scores", Scenario("cutting", entries, Origin(), kept.run.scores["knn"])
    )
    scenarios.save_scenario(clinic, "removed", starting("single"))
    scenarios.remove_scenario(
        clinic, next(s for s in scenarios.saved_scenarios(clinic) if s.name == "removed")
    )

    # A laptop holds some of the same rows, and its own version of two visits. One of those is then chosen.
    laptop, _ = create_clinic(str(scratch / "laptop"), "Laptop", instrument_text(), SUPERVISOR)
    receive_reference(laptop, out / "knn.rlreference", codes["knn"])
    import_rows(laptop, "part.csv", rows[:5])
    sign(laptop, new_client(laptop, "L-1", "Seen On The Laptop"), visit("2023-05-01", FRAIL))
    for client_id in ("C002", "C003"):
        sign(laptop, client(laptop, client_id), visit("2023-06-01", FRAIL))
        sign(clinician, client(clinician, client_id), visit("2023-06-01", BETTER))
    merge(clinic, back_up(laptop), SUPERVISOR)
    conflict = conflicts.list_conflicts(clinic)[0]
    conflicts.choose_version(clinic, conflict, conflict.versions[0])
    run_evaluation(clinic, Settings())  # with signed assessments to report on

    back_up(clinic, out / "clinic.rlbackup")
    for each in (laptop, clinician, clinic):
        each.close()
    (out / "clinic").mkdir()
    for name in ("clinic.db", "keys.json"):
        shutil.copy(clinic.folder / name, out / "clinic")
    (out / "codes.json").write_text(json.dumps({"recovery": recovery_key, **codes}, indent=2) + "\n")
    (out / "predictions.jsonl").write_text("".join(json.dumps(each) + "\n" for each in predicted))


if __name__ == "__main__":
    keys.MEMORY_KIB = 64  # each key file keeps its own cost
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(REHABLENS_HOME=folder, REHABLENS_PASSWORD=PASSWORD)
        make(Path(sys.argv[1]).absolute(), Path(folder))
