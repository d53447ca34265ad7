from db.analysis.references import current_reference


def test_the_import_command_tells_how_to_publish_and_does_so_when_asked(cli, checks, make_clinic, clinic):
    command = "import", checks / "rai-hc-cohort.csv", *make_clinic.options(clinic)
    assert "--publish" in cli(*command)[2]
    assert current_reference(clinic) is None
    assert cli(*command, "--publish")[0] == 0
    assert len(current_reference(clinic).cases) == 4_000
