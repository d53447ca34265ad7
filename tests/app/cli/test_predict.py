import csv
import io

import pytest

from core.prediction.methods import METHODS
from tests.extracts import ITEMS, extract, saved

PAST = [{"client_id": f"P{n}", "h2a": "3" if n < 2 else "0", "outcome": int(n in (0, 2))} for n in range(6)]


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def predict(cli, tmp_path):
    def run(new, past, *options):
        files = saved(tmp_path, extract(*new), "new.csv"), "--reference", saved(tmp_path, extract(*past))
        code, out, err = cli("predict", *files, "--format", "csv", *options)
        return code, out.splitlines()[1:], err

    return run


def test_matches_r(cli, checks):
    new, past = checks / "rai-hc-new-clients.csv", checks / "rai-hc-cohort.csv"
    rows = table(cli("predict", new, "--reference", past, "--format", "csv")[1])
    for row, expected in zip(
        rows, table((checks / "rai-hc-predictions.expected.csv").read_text()), strict=True
    ):
        assert float(row.pop("knn_probability")) == pytest.approx(
            float(expected.pop("knn_probability")), abs=1e-6
        )
        assert row == expected | {"unanswered": "0"}


def test_nobody_votes_on_themselves(predict):
    _, rows, err = predict([{"client_id": "P0", "h2a": "3"}, {"client_id": "N", "h2a": "3"}], PAST, "--k", 1)
    assert rows == ["P0,0,0,0.0,1,0,0", "N,0,1,0.5,2,1,0"]
    assert "does not vote: 1." in err


def test_row_numbers_are_not_ids(predict):
    past = [{"h2a": row["h2a"], "outcome": row["outcome"]} for row in PAST]
    assert predict([{"h2a": "3"}], past, "--k", 1)[1] == ["1,0,1,0.5,2,1,0"]
    assert predict([{"client_id": "1", "h2a": "3"}], past, "--k", 1)[1] == ["1,0,1,0.5,2,1,0"]


def test_one_row_for_each_row(predict):
    same = {"client_id": "N", "assessment_date": "03/05/2011"}
    new = [same | {"h2a": "3", "h2b": "", "h3": "1"}, same | dict.fromkeys(ITEMS, ""), same | {"h2a": "7"}]
    code, rows, err = predict(new, PAST, "--k", 1)
    assert (code, rows) == (1, [])
    assert "Row 4, column h2a" in err
    assert predict(new, PAST, "--k", 1, "--skip-invalid")[1] == ["N,,,0.5,2,1,1", "N,,,,,,19", "N,,,,,,"]


def test_the_threshold_is_compared_exactly(predict):
    calls = [predict([{"h2a": "3"}], PAST, "--k", 1, "--threshold", p)[1][0][4] for p in ("0.5", "50.001%")]
    assert calls == ["1", "0"]


def test_a_small_reference_gives_only_the_cap(predict):
    code, rows, err = predict([{"h2a": "3", "h2b": "3", "h3": "1"}], PAST)
    assert (code, rows) == (0, ["1,1,,,,,0"])
    assert "needs 14 more" in err


@pytest.mark.parametrize("method", METHODS)
def test_every_method_and_synthetic_data_stay_labelled(cli, tmp_path, method):
    past, new = tmp_path / "past.csv", saved(tmp_path, extract({}, {"h2a": ""}))
    cli("demo-cohort", "--rows", 300, "--output", past)
    _, out, err = cli("predict", new, "--reference", past, "--method", method, "--format", "csv")
    assert [(row["knn"] in ("0", "1"), row["synthetic"]) for row in table(out)] == [
        (True, "true"),
        (False, "true"),
    ]
    assert "rest on synthetic data" in err


def test_the_output_cannot_replace_an_input(cli, tmp_path):
    path = saved(tmp_path, extract(*PAST))
    assert cli("predict", path, "--reference", path, "--output", path)[0] == 1
    assert path.read_text() == extract(*PAST)


def test_each_file_has_its_own_codes(cli, tmp_path):
    past = saved(tmp_path, extract({"h3": "1", "outcome": "0"}, {"h3": "2", "outcome": "1"}), "past.csv")

    def run(answers, *options):
        new = saved(tmp_path, extract(*({"h3": answer} for answer in answers)))
        codes = ("--code", "h3:1=0", "--code", "h3:2=1")
        return cli("predict", new, "--reference", past, "--k", 1, "--format", "csv", *codes, *options)

    def calls(out):
        return [row["knn"] for row in table(out)]

    assert calls(run("1")[1]) == ["1"]
    assert "--new-code" in run("12")[2]
    assert calls(run("12", "--new-code", "h3:1=0", "--new-code", "h3:2=1")[1]) == ["0", "1"]


def test_the_forecast_is_each_reassessed_voters_change_added_to_the_clients_score(predict):
    """Ten past clients start at 4 and end at 0, 1, 2, 3, 4 twice over. The new client starts at 2."""
    past = [
        {"client_id": f"P{n}", "assessment_date": day, "h2a": code}
        for n in range(10)
        for day, code in (("2020-01-01", "6"), ("2021-01-01", "02346"[n % 5]))
    ]
    new = [{"client_id": "N", "h2a": "3"}, {"client_id": "M", "h2a": ""}]
    _, rows, err = predict(new, past, "--k", 10, "--until", "2022-01-01")
    assert [row.split(",")[-3:] for row in rows] == [["0.6", "0", "2"], ["", "", ""]]
    assert "who were reassessed" in err


def test_weighted_reads_the_age_as_stated_or_from_the_birth_date(predict):
    past = [{"client_id": f"P{n}", "age": 60 + n % 2 * 25, "outcome": 1 - n % 2} for n in range(200)]
    new = [
        {"client_id": "A", "age": 60},
        {"client_id": "B", "birth_date": "1935-06-01", "assessment_date": "2021-01-01"},
        {"client_id": "C"},
    ]
    _, rows, err = predict(new, past, "--method", "weighted")
    assert [row.split(",")[3] for row in rows] == ["1.0", "0.0", "0.5"]
    assert "Rows without an age, which are predicted from their answers alone: 1." in err
