"""Responses as other systems send them."""

import json
from datetime import date

import pytest

from core.errors import UserError
from core.files.choices import Choices
from core.files.export.writing import write_cohort
from core.files.questions import About
from core.instruments.instrument import parse_instrument
from tests.extracts import ITEMS, cohort_in, contents, extract, matched, reading, saved

FORM = parse_instrument("""
id = "made-up"
title = "Made up"
outcome = { label = "Did well" }
protocol = { name = "Rule", conditions = [{ label = "Any", at_least = 1, of = ["1.1"] }] }
items = [
    { id = "1.1", label = "Walking", codes = { 0 = "Alone", 1 = "With a stick", 2 = "No" }, present = ["1"] },
    { id = "1.2", label = "Pain", codes = { 0 = "No", 1 = "Yes" }, present = ["1"] },
    { id = "weight", label = "Weight", range = [30, 200], present_range = [80, 200] },
]
""")
ORDINAL = "http://hl7.org/fhir/StructureDefinition/ordinalValue"
PATIENT = {
    "resourceType": "Patient",
    "id": "p1",
    "identifier": [{"value": "9990001"}, {"type": {"coding": [{"code": "MR"}]}, "value": "0017"}],
    "name": [
        {"use": "nickname", "given": ["T"]},
        {"use": "official", "given": ["Test", "Zoë"], "family": "A"},
    ],
    "gender": "female",
    "birthDate": "1930-01-02",
}


def item(link, *answers, **more):
    return {"linkId": link, "answer": list(answers), **more}


def response(*items, **more):
    items = items or (item("1.1", {"valueInteger": 1}),)
    usual = {
        "status": "completed",
        "subject": {"reference": "Patient/p1"},
        "authored": "2019-01-05T23:30:00-05:00",
    }
    return {"resourceType": "QuestionnaireResponse", "item": items} | usual | more


@pytest.fixture
def bundle(tmp_path):
    def write(*resources):
        entries = [{"fullUrl": f"urn:uuid:{n}", "resource": each} for n, each in enumerate(resources)]
        return saved(tmp_path, json.dumps({"resourceType": "Bundle", "entry": entries}), "a.json")

    return write


def answers(path, choices=None, **options):
    return [row[3].decode() for row in contents(cohort_in(path, choices, FORM, **options))["assessments"]]


@pytest.mark.parametrize(
    "answer",
    [
        {"valueCoding": {"code": "1"}},
        {"valueCoding": {"system": "urn:theirs", "code": "LA1-9", "display": "With a stick"}},
        {"valueCoding": {"code": "2", "display": "With a stick"}},
        {"valueCoding": {"code": "1", "display": "Cane"}},
        {"valueCoding": {"code": "LA1-9", "extension": [{"url": ORDINAL, "valueDecimal": 1.0}]}},
        {"valueInteger": 1},
        {"valueString": "with a stick"},
    ],
)
def test_answers_of_each_type_at_any_depth(bundle, answer):
    inner = [
        item("1.2", {"valueBoolean": False}),
        item("weight", {"valueQuantity": {"value": 70.5, "code": "kg"}}),
    ]
    group = {"linkId": "1", "item": [item("1.1", answer | {"item": inner})]}
    assert answers(bundle(PATIENT, response(group))) == ["1|0|70.5"]


@pytest.mark.parametrize(
    "more",
    [
        {},
        {"subject": {"reference": "urn:uuid:1"}},
        {"subject": {"reference": "https://example.org/fhir/Patient/p1/_history/2"}},
        {"subject": {"identifier": {"value": "9990001"}}},
        {"subject": {"reference": "#p1"}, "contained": [PATIENT]},
    ],
)
def test_the_patient_is_found(bundle, more):
    found = contents(cohort_in(bundle(response(**more), PATIENT), instrument=FORM))
    assert found["clients"] == [("0017", "Test Zoë A", date(1930, 1, 2), "F")]
    assert [row[:2] for row in found["assessments"]] == [("0017", date(2019, 1, 5))]


def test_a_response_on_its_own(tmp_path):
    path = saved(tmp_path, json.dumps(response()).encode("utf-8-sig"), "a.json")
    assert (cohort_in(path, instrument=FORM).clients.client_id.tolist(), answers(path)) == (["p1"], ["1||"])


def test_other_link_ids_are_mapped_as_columns_are(bundle):
    path = bundle(PATIENT, response(item("1.1", {"valueInteger": 2}), item("J5", {"valueString": "Y"})))
    assert [question.about for question in matched(path, instrument=FORM).questions] == [About.MISSING]
    assert answers(path, Choices(columns={"j5": "1.2"})) == ["2|1|"]


def test_wrong_rows_are_numbered_by_entry(bundle):
    twice = item("1.1", {"valueInteger": 0}, {"valueInteger": 1})
    path = bundle(PATIENT, response(item("1.1", {"valueInteger": 7})), response(twice), response(subject={}))
    problems = reading(path, instrument=FORM).problems
    assert [problem[:3] for problem in problems] == [
        (2, "1.1", "7"),
        (3, "1.1", "0; 1"),
        (4, "client_id", ""),
    ]


def test_unfinished_responses_are_counted_and_left_out(bundle):
    others = [
        response(status=status, authored="2020-01-01") for status in ("entered-in-error", "in-progress")
    ]
    path = bundle(PATIENT, response(status="amended"), *others)
    assert (answers(path), matched(path, instrument=FORM).grid.traits.unfinished) == (["1||"], 2)


def test_two_questionnaires_are_not_mixed(bundle):
    other = response(item("1.1", {"valueInteger": 2}), questionnaire="urn:other", authored="2020-01-01")
    path = bundle(PATIENT, response(questionnaire="urn:ours|2"), other)
    assert [question.about for question in matched(path, instrument=FORM).questions] == [About.SHEET]
    assert answers(path, sheet="urn:ours") == ["1||"]


def test_a_death_and_the_end_of_home_care_are_discharges(bundle):
    def encounter(kind, day):
        home = {"dischargeDisposition": {"coding": [{"code": "home"}]}}
        facts = {
            "status": "finished",
            "class": {"code": kind},
            "period": {"end": day},
            "hospitalization": home,
        }
        return {"resourceType": "Encounter", "subject": {"reference": "Patient/p1"}} | facts

    died = PATIENT | {"deceasedDateTime": "2019-09-01"}
    path = bundle(died, response(), encounter("IMP", "2019-02-01"), encounter("HH", "2019-03-01"))
    assert contents(cohort_in(path, instrument=FORM))["discharges"] == [
        ("0017", date(2019, 3, 1), "home"),
        ("0017", date(2019, 9, 1), "died"),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[1]", "not a FHIR Bundle"),
        ('{"resourceType": "Bundle", "entry": [{', "not a FHIR Bundle"),
        ('{"a": 1}', "holds no FHIR Patient"),
        (json.dumps(response("x")), "not laid out"),
        (json.dumps(PATIENT | {"identifier": [{"value": "1"}], "name": [{"given": [1]}]}), "not laid out"),
    ],
)
def test_what_is_not_fhir(tmp_path, content, cause):
    with pytest.raises(UserError, match=cause):
        matched(saved(tmp_path, content, "a.json"))


def test_an_export_of_clients_who_were_never_assessed_reads_back(tmp_path):
    cohort = cohort_in(saved(tmp_path, extract(dict.fromkeys(ITEMS, "") | {"client_id": "A1"})))
    write_cohort(cohort, path := tmp_path / "a.json", "json", identified=True)
    assert contents(cohort_in(path)) == contents(cohort)
