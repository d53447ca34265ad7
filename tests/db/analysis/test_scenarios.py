import json
from fractions import Fraction

import pytest
from sqlalchemy import select

from app.text.calculator import prefill
from app.text.calculator.examples import EXAMPLES, starting
from core.errors import UserError
from core.stats.measured import ClientEstimate, MeasuredScores
from db import schema
from db.analysis.scenarios import remove_scenario, save_scenario, saved_scenarios
from db.clinic import ChangedElsewhereError
from db.formats.scenarios import scenario_from_json


def test_scenarios_come_back_unchanged(clinician):
    scenarios = {name: each for group in EXAMPLES.values() for name, each in group.items()}
    scores = MeasuredScores("KNN", (1 / 3, 0.5), (1, 2), (3, 0), synthetic=True)
    scenarios["'; drop <b>"] = prefill.received(scores, Fraction(1, 4))
    scenarios["A client"] = prefill.received(ClientEstimate(14, 34, Fraction(1, 4)), None)
    for name, scenario in scenarios.items():
        save_scenario(clinician, name, scenario)
    assert {each.name: each.scenario for each in saved_scenarios(clinician)} == scenarios


def test_rows_that_were_removed_before_saving_stay_removed():
    entries = {"base_rate": "25", "tests": "0 3"}
    for row, sensitivity in ((0, "87.5"), (1, "1"), (3, "70")):
        entries |= {
            f"sensitivity.{row}": sensitivity,
            f"specificity.{row}": "90",
            f"result.{row}": "positive",
        }
    origin = {"text": "", "entries": {}, "synthetic": False, "implied": {}}
    stored = {"topic": "series", "entries": entries, "origin": origin, "scores": None}
    assert scenario_from_json(json.dumps(stored)).inputs.read().odds == Fraction(1, 3) * Fraction("8.75") * 7


def test_a_name_is_replaced_only_on_purpose(clinic):
    save_scenario(clinic, "Falls", starting("single"))
    [first] = saved_scenarios(clinic)
    with pytest.raises(UserError, match="already a scenario"):
        save_scenario(clinic, " falls ", starting("pair"))
    with pytest.raises(UserError, match="a name"):
        save_scenario(clinic, " ", starting("pair"))
    save_scenario(clinic, "Falls", starting("series"), replacing=first.id)
    with pytest.raises(UserError, match="already a scenario"):
        save_scenario(clinic, "Falls", starting("pair"), replacing=first.id)
    assert [each.scenario.topic for each in saved_scenarios(clinic)] == ["series"]


def test_removing_is_audited_and_happens_once(clinic):
    save_scenario(clinic, "Falls", starting("single"))
    [saved] = saved_scenarios(clinic)
    remove_scenario(clinic, saved)
    assert saved_scenarios(clinic) == []
    with pytest.raises(ChangedElsewhereError):
        remove_scenario(clinic, saved)
    with clinic.reading() as connection:
        actions = connection.scalars(select(schema.audit.c.action).filter_by(detail="Falls"))
        assert sorted(actions) == ["scenario_removed", "scenario_saved"]
