"""The commands `import`, `export`, `template` and `demo-cohort`."""

import pytest

from core.instruments.instrument import load_instrument
from core.records.synthetic.cohorts import synthetic_cohort
from tests.extracts import cohort_in, column, contents, extract, held, matched, saved


def test_a_wrong_value_stops_an_import_unless_it_is_skipped(cli, clinic, make_clinic, tmp_path):
    rows = [{"client_id": "A", "h3": ""}, {"client_id": "B", "h2a": "7"}]
    command = ("import", saved(tmp_path, extract(*rows)), *make_clinic.options(clinic))
    code, _, err = cli(*command, "--problems", tmp_path / "wrong.csv")
    assert code == 1
    assert "Row 3, column h2a" in err
    assert (tmp_path / "wrong.csv").read_text(encoding="utf-8-sig").splitlines()[1].startswith("3,")
    assert "Would add 1 new client" in cli(*command, "--skip-invalid", "--dry-run")[2]
    assert not len(held(clinic).clients)

    err = cli(*command, "--skip-invalid")[2]
    for said in ("Skipped 1 wrong row", "Incomplete assessments: 1", "not known: 1", "Added 1 new client"):
        assert said in err
    assert "Added nothing. Already present: 1 assessment." in cli(*command, "--skip-invalid")[2]


def test_questions_are_settled_by_options_which_are_remembered(cli, clinic, make_clinic, tmp_path):
    def run(client, *options):
        row = {"Site": "North", "assessment_date": "03/05/2011", "h2a": "Indep"}
        rows = [row | {"client_id": f"{client}{code}", "outcome": code} for code in "12"]
        return cli("import", saved(tmp_path, extract(*rows)), *make_clinic.options(clinic), *options)

    code, _, err = run("A", "--skip-invalid")
    assert code == 1
    assert "--date-order" in err
    assert "--code" in err
    codes = ("--code", "outcome:1=0", "--code", "outcome:2=1", "--code", "h2a,h2b:indep=1")
    assert run("A", "--date-order", "dmy", "--column", "Site=region", *codes)[0] == 0
    assert "Read Site as region" in run("B", "--date-order", "dmy")[2]
    found = [(row[0], str(row[1]), row[2], row[4]) for row in contents(held(clinic))["assessments"]]
    assert found == [(f"{c}{code}", "2011-05-03", "North", code - 1) for c in "AB" for code in (1, 2)]
    assert column(held(clinic), "h2a") == ["1"] * 4


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--column=Site", "HEADING=PART"),
        ("--column=Site=place", "neither an item"),
        ("--column=Sight=region", "no column “Sight”"),
        ("--code=outcome", "PART:VALUE=CODE"),
        ("--code=region:1=2", "no codes"),
        ("--code=h2a:x=7", "no code “7”"),
    ],
)
def test_a_bad_option_names_its_cause(cli, tmp_path, option, cause):
    code, _, err = cli("evaluate", saved(tmp_path, extract({"Site": "North"})), option)
    assert code == 1
    assert cause in err


def test_an_exported_clinic_evaluates_as_the_clinic_and_its_source_do(
    cli, clinic, make_clinic, checks, tmp_path
):
    source, out, options = checks / "rai-hc-cohort.csv", tmp_path / "out.csv", make_clinic.options(clinic)
    cli("import", source, *options)
    assert "4,000 de-identified rows" in cli("export", out, *options)[2]
    tables = [cli("evaluate", *what, "--format", "csv", "--paper")[1] for what in ([source], options, [out])]
    assert tables[0].count("\n") == 19
    assert tables[0] == tables[1] == tables[2]


def test_the_stroke_trial_goes_in_and_out(cli, make_clinic, checks, ist_csv, tmp_path):
    clinic, out = make_clinic(checks / "ist.toml"), tmp_path / "out.csv"
    assert "19,435 assessments" in cli("import", ist_csv, *make_clinic.options(clinic))[2]
    cli("export", out, "--identified", *make_clinic.options(clinic))
    assert contents(cohort_in(out, instrument=clinic.instrument)) == contents(held(clinic))


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_a_demo_cohort_is_seeded_and_marked(cli, tmp_path, kind):
    path = tmp_path / f"demo.{kind}"
    cli("demo-cohort", "--rows", 50, "--seed", 3, "--output", path)
    assert contents(cohort_in(path)) == contents(synthetic_cohort(50, 3))
    assert cohort_in(path).synthetic


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
@pytest.mark.parametrize("toml", [None, "ist.toml"])
def test_every_column_of_a_template_is_understood(cli, checks, tmp_path, kind, toml):
    path = tmp_path / f"blank.{kind}"
    cli("template", "--output", path, *(("--instrument", checks / toml) if toml else ()))
    blank = matched(path, instrument=load_instrument(toml and checks / toml))
    assert (len(blank.grid), blank.questions, len(blank.claims)) == (0, [], len(blank.grid.header))
    assert cli("template", "--output", path)[0] == 1


def test_a_clinic_is_asked_for_its_code_page_once(cli, clinic, make_clinic, tmp_path):
    def run(name, *options):
        content = extract({"client_id": name.hex(), "name": "@"}).encode().replace(b"@", name)
        return cli("import", saved(tmp_path, content), *make_clinic.options(clinic), *options)[0]

    assert run("Émile".encode("cp1252")) == 1
    assert run("Émile".encode("cp1252"), "--encoding", "windows-1252") == 0
    assert run("Zoë".encode()) == run("Éric Müller Muñoz".encode("cp1252")) == 0
    assert run("Aimée".encode("mac_roman")) == run("Aimée".encode("cp850")) == 1
    assert run("Aimée ".encode() + "Côté".encode("cp1252")) == 1
    assert sorted(held(clinic).clients.name) == ["Zoë", "Émile", "Éric Müller Muñoz"]


def test_discharges_in_a_second_file(cli, tmp_path):
    rows = [{"client_id": f"A{n}", "assessment_date": "2011-05-03", "h2a": n % 4} for n in range(40)]
    ends = [{"discharge_date": "2011-08-01", "disposition": ("home", "died")[n % 3 == 0]} for n in range(40)]
    whole = saved(tmp_path, extract(*(row | end for row, end in zip(rows, ends, strict=True))), "whole.csv")
    first = saved(tmp_path, extract(rows[0] | ends[0], *rows[1:]), "first.csv")

    def predict(reference, *lines):
        text = "\n".join(["client_id,discharge_date,disposition", *lines])
        more = ("--discharges", saved(tmp_path, text)) if lines else ()
        return cli("predict", whole, "--reference", reference, "--until", "2013-01-01", "--k", "5", *more)

    lines = [f"A{n},2011-08-01,{end['disposition']}" for n, end in enumerate(ends)]
    code, out, err = predict(first, "B7,2011-08-01,home", *lines[::-1])
    assert (code, out) == (0, predict(whole)[1])
    assert "no such client: 1." in err
    assert "Spell the id one way" in predict(first, "a1,2011-08-01,home")[2]
    assert "different dispositions" in predict(first, "A0,2011-08-01,home")[2]
    assert predict(first, "A0,2011-08-01,hospital", *lines)[:2] == (0, out)  # the day of their death
    assert "may hold no answers" in cli("evaluate", first, "--discharges", whole)[2]
