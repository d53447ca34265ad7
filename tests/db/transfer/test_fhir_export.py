"""An exported Bundle, by an independent validator and by the rules that it does not check."""

import json

import pytest
from fhir.resources.R4B.bundle import Bundle

from core.records.synthetic.simulation import simulate
from db.analysis.references import publish_default
from db.records.assessments import read_records
from db.transfer.exports import export_cohort
from db.transfer.imports import import_cohort
from tests.extracts import cohort_in, contents, held
from tests.visits import complete_draft, new_client, sign_draft

STATUSES = {
    "Questionnaire": "active",
    "QuestionnaireResponse": "completed",
    "RiskAssessment": "final",
    "Encounter": "finished",
    "Patient": None,
}


def everything_in(value):
    yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from everything_in(inner)


@pytest.mark.parametrize("identified", [True, False])
def test_a_bundle_is_valid_and_has_each_signed_prediction(unproven, make_clinic, tmp_path, identified):
    clinic = make_clinic(synthetic=True)
    cohort = simulate(70, 1)
    cohort.clients.sex[0] = "2"
    import_cohort(clinic, cohort, "a.csv")
    reference = publish_default(clinic)
    client = new_client(clinic, "MARKER1", "MARKER2")
    sign_draft(clinic, complete_draft(client), reference)
    export_cohort(clinic, path := tmp_path / "out.json", identified=identified)

    Bundle.model_validate_json(path.read_bytes())
    bundle = json.loads(path.read_bytes())
    resources = {entry["fullUrl"]: entry["resource"] for entry in bundle["entry"]}
    assert len(resources) == len(bundle["entry"])
    assert {each["resourceType"]: each.get("status") for each in resources.values()} == STATUSES
    for value in everything_in(bundle):
        assert value not in ([], {}, "", None)
        if isinstance(value, dict):
            assert "reference" not in value or value["reference"] in resources
            links = [item["linkId"] for item in value.get("item", ())]
            assert len(set(links)) == len(links)

    with clinic.reading() as connection:
        [record] = read_records(clinic, connection, client)
    [risk] = (each for each in resources.values() if each["resourceType"] == "RiskAssessment")
    similar = record.result.similar
    assert risk["prediction"][0]["probabilityDecimal"] == pytest.approx(
        100 * similar.positive / similar.voters
    )
    assert resources[risk["basis"][0]["reference"]]["subject"] == risk["subject"]
    assert ("MARKER" in path.read_text()) == identified
    assert cohort_in(path).synthetic
    if identified:
        assert contents(cohort_in(path)) == contents(held(clinic))
        table = cohort_in(path).assessments
        assert sorted(table.assessor[table.assessed]) == sorted(held(clinic).assessments.assessor)
