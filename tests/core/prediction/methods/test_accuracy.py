"""How well the methods do on regions that were held out. Boosting's AUCs are `_boosting_peer`'s."""

import csv

import numpy as np
import pytest

from app.cli import evaluate
from core.evaluation import evaluating
from tests.trainings import auc, held_out, simulated


@pytest.fixture
def pooled(cli):
    def run(*source, methods=("weighted", "prototypes", "rule", "logistic")):
        options = [word for method in methods for word in ("--method", method)]
        code, out, _ = cli("evaluate", *source, *options, "--format", "csv")
        assert code == 0
        rows = (row for row in csv.DictReader(out.splitlines()) if row.pop("region") == "(all)")
        return {
            row.pop("method"): {key: float(value or "nan") for key, value in row.items() if key != "data"}
            for row in rows
        }

    return run


def test_on_the_stroke_trial(pooled, ist_csv, checks):
    source = ist_csv, "--instrument", checks / "ist.toml"
    assert pooled(*source, methods=("weighted",))["weighted"]["auc"] >= 0.775
    found = pooled(*source, "--folds", 3, methods=("rule",))
    assert found["rule"]["dlr_pos"] > found["cap"]["dlr_pos"]
    assert found["rule"]["dlr_neg"] < found["cap"]["dlr_neg"]


def test_on_the_hip_replacements(cli, ist_csv, monkeypatch):
    runs = []

    def with_forecasts(*arguments):
        """The rest of a whole evaluation would take three times as long."""
        runs.append(evaluating.held_out(*arguments, forecast=True)[0])
        return runs[0]

    monkeypatch.setattr(evaluate, "evaluate_regions", with_forecasts)
    cohort = ist_csv.with_name("nhs-hip.csv")
    cli(
        "evaluate",
        cohort,
        "--instrument",
        cohort.with_suffix(".toml"),
        "--until",
        "2020-12-31",
        "--method",
        "weighted",
    )

    assert runs[0].pooled.auc["weighted"].value >= 0.7774 - 0.004
    forecast = runs[0].pooled.forecasts["weighted"]
    assert forecast.clients == 33_745
    assert forecast.rmse <= 7.75
    assert 0.78 <= forecast.coverage <= 0.90


def test_on_the_check_cohort(pooled, checks):
    found = pooled(checks / "rai-hc-cohort.csv")
    assert found["weighted"]["auc"] > found["knn"]["auc"]
    assert found["prototypes"]["auc"] >= found["knn"]["auc"]
    assert found["rule"]["dlr_pos"] > found["cap"]["dlr_pos"]
    assert found["rule"]["dlr_neg"] < found["cap"]["dlr_neg"]


def test_weighted_is_as_good_as_logistic_on_the_check_cohort(pooled, checks):
    found = pooled(checks / "rai-hc-cohort.csv", methods=("weighted", "logistic"))
    assert found["weighted"]["auc"] >= found["logistic"]["auc"] - 0.003


@pytest.mark.parametrize("items", [8, 40])
def test_on_instruments_of_other_sizes(items):
    training = simulated(10_000, items)
    area = {
        method: auc(held_out(method, training, np.arange(10_000) % 3), training.outcome)
        for method in ("knn", "weighted", "prototypes", "logistic")
    }
    assert area["weighted"] >= area["logistic"] - 0.003
    assert area["prototypes"] >= area["knn"]
