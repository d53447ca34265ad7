"""Each list of the Caseload screen, from the key to the painted rows, at 250,000 clients with histories."""

import time
from datetime import date, timedelta
from pathlib import Path

from PySide6.QtWidgets import QApplication

from app.gui.screens.caseload.screen import CaseloadScreen
from app.gui.widgets.inputs import Choice
from app.gui.widgets.jobs import finish_jobs
from app.gui.widgets.theme import LIGHT, apply_theme
from app.gui.workspace import Workspace
from app.reports.document import ensure_application
from db import schema
from db.access.opening import open_clinic
from db.caseload.cover import hand_over
from db.caseload.summary import summarise
from db.caseload.worklists import Due, list_clients, read_overview
from tests.benchmarks._clinics import LARGE, LOGIN, SOMEONE, clinic_of
from tests.benchmarks.timing import Result

REFERRED, TARGET = 3_000, 0.2


def large_clinic(folder):
    clinic = open_clinic(str(clinic_of(LARGE, folder)), LOGIN)
    hand_over(clinic, None, clinic.user.id, clients=True, region=read_overview(clinic).regions[0])
    waiting = [entry.client for entry in list_clients(clinic, Due(), most=REFERRED).entries]
    with clinic.changing("referral_made") as change:
        for place, client in enumerate(waiting):
            asked = {
                "discipline": "other",
                "urgency": "routine",
                "made": date.today() - timedelta(place % 90),
            }
            change.add(schema.referrals, client=client, referral=client, **asked)
        summarise(clinic, change.connection, waiting)
    return clinic


def megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6


def measure(folder):
    ensure_application()
    apply_theme(QApplication.instance(), LIGHT)
    clinic = large_clinic(folder)
    screen = CaseloadScreen(Workspace(clinic))
    screen.resize(1218, 720)

    def timed(action, *arguments):
        clinic.engine.dispose()  # so that every page must be read and decrypted again
        start = time.perf_counter()
        action(*arguments)
        finish_jobs()
        QApplication.processEvents()
        return time.perf_counter() - start

    def search(text):
        screen.finder.box.setText(text)
        screen.finder.search()

    yield Result("The screen, with every count", timed(screen.show), at_most=TARGET)
    before, clinician = megabytes(), screen.chooser.findChildren(Choice)[0]
    for whose, chosen in (("mine", clinic.user.id), ("everyone's", None)):
        clinician.set_value(chosen)
        yield Result(
            f"Filter to {whose}, with every count", timed(clinician.activated.emit, 0), at_most=TARGET
        )
        for place, row in enumerate(screen.chooser.table.rows):
            yield Result(
                f"{row.worklist.title}, {whose} ({row.clients:,})",
                timed(screen.chooser.go_to, place),
                at_most=TARGET,
            )
    for text in ("a", SOMEONE, "1940-05-03"):
        yield Result(f"Search for {text}", timed(search, text), at_most=TARGET)
    yield Result("Memory gained over all of these", max(0, megabytes() - before), at_most=200, unit="MB")
    screen.close()
    clinic.close()
