import csv
import random

from db.analysis.references import current_reference


def test_the_import_command_tells_how_to_publish_and_does_so_when_asked(cli, checks, make_clinic, clinic):
    command = "import", checks / "rai-hc-cohort.csv", *make_clinic.options(clinic)
    assert "--publish" in cli(*command)[2]
    assert current_reference(clinic) is None
    assert cli(*command, "--publish")[0] == 0
    assert len(current_reference(clinic).cases) == 4_000


def test_the_command_imports_shuffled_outcomes_but_will_not_publish_them(
    cli, checks, make_clinic, clinic, tmp_path
):
    with (checks / "rai-hc-cohort.csv").open() as file:
        rows = list(csv.DictReader(file))
    outcomes = random.Random(1).sample([row["outcome"] for row in rows], len(rows))
    with (tmp_path / "shuffled.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(row | {"outcome": outcome} for row, outcome in zip(rows, outcomes, strict=True))
    code, _, error = cli("import", tmp_path / "shuffled.csv", *make_clinic.options(clinic), "--publish")
    assert (code, "no better than chance" in error, current_reference(clinic)) == (1, True, None)
    assert "4,000 clients" in cli("evaluate", *make_clinic.options(clinic))[2]
