from dataclasses import replace

import pytest
from sqlalchemy import select

from core.bayes.examples import EXAMPLES
from core.bayes.scenario import starting
from core.errors import UserError
from core.stats.measured import MeasuredScores
from db import schema
from db.analysis.scenarios import remove_scenario, save_scenario, saved_scenarios
from db.clinic import ChangedElsewhereError


def test_scenarios_come_back_unchanged(clinician):
    scenarios = {name: each for group in EXAMPLES.values() for name, each in group.items()}
    scores = MeasuredScores("KNN", (1 / 3, 0.5), (1, 2), (3, 0), synthetic=True)
    scenarios["'; drop <b>"] = replace(starting("cutting", {"kind": "clinic"}), scores=scores)
    for name, scenario in scenarios.items():
        save_scenario(clinician, name, scenario)
    assert {each.name: each.scenario for each in saved_scenarios(clinician)} == scenarios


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
