"""Records that two workstations left in different states."""

from typing import TYPE_CHECKING

from app.text.clients.records import DECISIONS
from app.text.instruments.names import outcome_name
from app.text.outcomes import DISPOSITIONS
from core.columns import UNKNOWN
from core.instruments.answers import split
from core.instruments.instrument import Instrument

if TYPE_CHECKING:  # the audit log's words, which a client's page reads, would load all of merging
    from db.transfer.merge.conflicts import Conflict

SUBJECTS = {"clients": "Client's details", "assessments": "Assessment", "discharges": "Discharge"}
_LABELS = {
    "known_as": "Client",
    "client_id": "Id",
    "name": "Name",
    "birth_date": "Birth date",
    "sex": "Sex",
    "date": "Date",
    "region": "Region",
    "note": "Note",
}


def differences(instrument: Instrument, conflict: "Conflict") -> dict[str, list[str]]:
    """By label, each fact on which the versions disagree, and what each of them says."""
    versions = []
    for values in (version.values for version in conflict.versions):
        facts = {label: values[name] for name, label in _LABELS.items() if name in values}
        if conflict.table == "discharges":
            facts["Disposition"] = DISPOSITIONS[values["disposition"]]
        if conflict.table == "assessments":
            answers, outcome = split(instrument, values["answers"]), values["outcome"]
            for item in instrument.items:
                facts[f"{item.id} {item.label}"] = item.id in answers and item.meaning(answers[item.id])
            facts["Outcome"] = outcome != UNKNOWN and outcome_name(instrument, outcome)
            facts["Decision"] = DECISIONS.get(values["decision"])
        versions.append(facts)
    said = {label: [str(facts[label] or "") for facts in versions] for label in versions[0]}
    return {label: texts for label, texts in said.items() if len(set(texts)) > 1}
