"""The synthetic demo clinic. It lives in a folder of its own, apart from any real one."""

from contextlib import closing
from datetime import date
from pathlib import Path

from core.errors import UserError
from core.instruments.instrument import BUILT_IN, instrument_text
from core.progress import Progress, quiet
from core.saving import rename
from db.access.opening import create_demo_clinic, open_demo_clinic
from db.clinic import Clinic
from db.engine.folders import demo_folder, make_private_folder
from db.engine.locks import scratch_folder


def open_demo(progress: Progress = quiet, instrument: str = BUILT_IN[0]) -> Clinic:
    """Open the demo of a built-in instrument, building it first if this is its first use."""
    folder = demo_folder(instrument)
    if not folder.exists():
        _build(folder, instrument_text(instrument), progress)
    return open_demo_clinic(folder)


def _build(folder: Path, instrument_toml: str, progress: Progress) -> None:
    from db.demo.past import add_past  # not needed again, so kept off the way to the first window

    try:
        make_private_folder(folder.parent)
        # Built aside, so that one cut short is never mistaken for the demo.
        with scratch_folder(folder.parent) as scratch:
            built = scratch / "demo"
            with closing(create_demo_clinic(built, instrument_toml)) as clinic:
                add_past(clinic, date.today(), progress)
            if not folder.exists():
                rename(built, folder)
    except OSError as error:
        raise UserError(f"Cannot make the demo in {folder}: {error.strerror}.") from None
