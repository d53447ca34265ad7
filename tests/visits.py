"""Clients and signed assessments, entered as the window would."""

import re
from datetime import date, timedelta

from app.text.clients.worklists import WORKLISTS, Calendar
from core.instruments.instrument import instrument_text
from core.prediction.result import assess
from db.caseload.worklists import ALL, Search, list_clients, read_overview
from db.records.assessments import sign
from db.records.clients import Details, add_client, read_client
from db.records.drafts import Content, Draft
from tests.cohorts import answers


def days_ago(days):
    return date.today() - timedelta(days)


def new_client(clinic, client_id="1", name="", born=None, region="North"):
    return add_client(clinic, Details(client_id, name, born, "", region))


def complete_draft(client, ago=0, decision="refer", **codes):
    return Draft(client, Content(date=str(days_ago(ago)), answers=answers(**codes), decision=decision))


def sign_draft(clinic, draft, reference=None):
    return sign(clinic, draft, assess(clinic.instrument, draft.content.answers, reference))


def visit(clinic, client, ago=0, decision="refer", **codes):
    return sign_draft(clinic, complete_draft(client, ago, decision, **codes))


def without_window(folder):
    """An instrument file: RAI-HC, but that derives no outcome."""
    path = folder / "no-window.toml"
    path.write_text(re.sub(r"\[outcome\.follow_up\].*?\n\n", "", instrument_text(), flags=re.DOTALL), "utf-8")
    return path


def listed(clinic, title, within=ALL):
    """The entries of the worklist with this title."""
    worklist = next(each for each in WORKLISTS if each.title == title)
    selection = worklist.select(
        Calendar(clinic.instrument, date.today(), read_overview(clinic).reassessment_days)
    )
    return list_clients(clinic, selection, within, worklist.order, most=None).entries


def found(clinic, text):
    return list_clients(clinic, Search(text)).entries


def search_clients(clinic, text):
    entries = found(clinic, text)
    with clinic.reading() as connection:
        return [read_client(connection, entry.client) for entry in entries]
