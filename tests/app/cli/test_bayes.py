import json

import pytest


@pytest.fixture
def bayes(cli):
    def run(line):
        code, out, err = cli("bayes", *line.split(), "--format", "json")
        assert code == 0, err
        return json.loads(out), err

    return run


@pytest.mark.parametrize(
    ("line", "odds"),
    [
        ("--base-rate 0.01 --test 0.875,0.9,pos", 0.0884),
        ("--base-rate 25% --test 87.5%,90%,POS", 2.917),
        ("--base-rate 0,25 --test 0,875;0,9;pos", 2.917),
        ("--base-rate .25 --test .875,.9,neg --test .7,.95,neg", 0.01462),
        ("--base-rate .25 --test .875,.9,neg --test .7,.95,pos", 0.6481),
        ("--base-rate .25 --test .875,.9,pos --test .7,.95,neg", 0.9211),
        ("--base-rate .25 --test .875,.9,pos --test .7,.95,pos", 40.83),
        ("--base-rate .45 --test 1,.68,pos", 0.71885 / 0.28115),
    ],
)
def test_worked_examples(bayes, line, odds):
    expected = {"posterior_odds": odds, "posterior_probability": odds / (1 + odds)}
    assert bayes(line)[0] == pytest.approx(expected, rel=2e-4)


@pytest.mark.parametrize(
    ("line", "threshold", "act"),
    [
        ("--base-rate .3 --costs 15,47", 15 / 62, True),
        ("--base-rate .01 --costs 100,225", 100 / 325, False),
        ("--base-rate .01 --costs 1,1000", 1 / 1001, True),
        ("--base-rate .01 --test .875,.9,pos --costs 1,20", 1 / 21, True),
        ("--base-rate .25 --test .875,.9,pos --costs 35,12", 35 / 47, False),
    ],
)
def test_costs(bayes, line, threshold, act):
    result, _ = bayes(line)
    assert (result["threshold_probability"], result["act"]) == (threshold, act)


def test_certain_and_impossible_results(bayes):
    assert bayes("--base-rate .2 --test .5,1,pos")[0] == {"posterior_odds": "inf", "posterior_probability": 1}
    result, note = bayes("--base-rate 0 --test .5,1,pos --costs 1,1")
    assert list(result.values()) == [None, None, 0.5, None]
    assert "nobody can get this result" in note


def test_csv_table_and_files(cli, tmp_path):
    line = ["bayes", "--base-rate", "0.5", "--test", "0.75,0.75,pos", "--costs", "1,1"]
    csv = "posterior_odds,posterior_probability,threshold_probability,act\n3.0,0.75,0.5,true\n"
    assert cli(*line, "--format", "csv")[1] == csv
    assert cli(*line)[1].split()[4:] == ["3.0000", "0.7500", "0.5000", "true"]
    for name in ("a.csv", "a.json"):
        assert cli(*line, "--output", tmp_path / name)[:2] == (0, "")
    assert (tmp_path / "a.csv").read_text() == csv
    assert json.loads((tmp_path / "a.json").read_text())["posterior_odds"] == 3


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--base-rate 25", "25 is not between 0 and 1"),
        ("--base-rate nan", "not a number"),
        ("--base-rate .2 --test 87.5,90,pos", "87.5 is not between 0 and 1"),
        ("--base-rate .2 --test .8,.9,maybe", "Write pos or neg"),
        ("--base-rate .2 --test 0,8,0,9,pos", "semicolons"),
        ("--base-rate .2 --costs 1,-2", "less than 0"),
        ("--base-rate .2 --costs 1,1,000", "is not FP,FN"),
    ],
)
def test_bad_input_names_its_cause(cli, line, cause):
    code, out, err = cli("bayes", *line.split())
    assert (bool(code), out) == (True, "")
    assert cause in err
