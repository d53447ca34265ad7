import os
from pathlib import Path

import pytest
from hypothesis import settings

from app.main import main
from core.instruments.instrument import instrument_text

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

pytest_plugins = ["tests.clinics"]


@pytest.fixture(autouse=True)
def private_data_folder(tmp_path, monkeypatch):
    """No test touches the real user's clinic or settings."""
    monkeypatch.setenv("REHABLENS_HOME", str(tmp_path / "home"))


@pytest.fixture
def checks():
    return Path(__file__).parent / "checks"


@pytest.fixture
def ist_csv():
    path = Path(__file__).parents[2] / "shared" / "checks" / "ist.csv"
    if not path.exists():
        pytest.skip("the stroke trial's data are not beside this checkout")
    return path


@pytest.fixture
def cli(capsys):
    """Run a command; returns its exit code, standard output and standard error."""

    def run(*args):
        try:
            code = main([str(arg) for arg in args])
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return run


@pytest.fixture
def wide_instrument(tmp_path):
    """RAI-HC with enough yes/no items added to make 64."""
    item = '[[items]]\nid = "x{0}"\nlabel = "Extra {0}"\ncodes = {{ 0 = "No", 1 = "Yes" }}\npresent = ["1"]\n'
    path = tmp_path / "wide.toml"
    path.write_text(instrument_text() + "".join(map(item.format, range(45))), encoding="utf-8")
    return path


@pytest.fixture
def unproven(monkeypatch):
    """For tests of other things, which publish too few clients to show that they beat chance."""
    monkeypatch.setattr("db.analysis.references.check_skill", lambda run, method: None)
