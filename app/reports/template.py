"""A blank cohort file."""

from pathlib import Path

from app.text.files.columns import contents
from core.files.export.writing import KINDS, in_file_order, kind_of
from core.instruments.instrument import Instrument
from core.saving import save_bytes
from core.sheets import Sheet, as_excel, save_sheet


def save_template(instrument: Instrument, path: Path) -> None:
    """A header to fill in under. A workbook also says what goes in each column."""
    about = contents(instrument)
    names = {target: name for target, name in in_file_order(instrument).items() if target in about}
    blank = Sheet("Cohort", list(names.values()), [], text_columns=[0])
    if kind_of(path, KINDS) != "xlsx":
        save_sheet(blank, path)
        return
    guide = Sheet("Guide", ["Column", "Meaning", "Values"], [[n, *about[t]] for t, n in names.items()])
    save_bytes(as_excel([blank, guide]), path)
