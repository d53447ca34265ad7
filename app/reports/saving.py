"""A run as a file. PDF and Excel are passed on, so their small groups are folded. CSV and JSON stay whole."""

from pathlib import Path

from app.text.evaluation.comparison import results
from app.text.evaluation.pages import table_named, tables, with_contents
from app.text.evaluation.terms import together
from app.text.table import as_json_object, as_workbook
from core.evaluation.folding import folded
from core.evaluation.run import Run
from core.saving import save_bytes
from core.sheets import save_sheet


def save_run(run: Run, path: Path, *, table: str = "", board: bool = False, fold: bool = True) -> None:
    """Of the kind that its name ends in. Excel holds every table, or else the one that is named."""
    match path.suffix.lower():
        case ".pdf":
            # Only a PDF needs Qt, which is slow to import.
            from app.reports.board import board_report
            from app.reports.document import ensure_application
            from app.reports.evaluation import evaluation_report

            ensure_application()
            report = board_report if board else evaluation_report
            report(for_passing_on(run) if fold else run).save_pdf(path)
        case ".xlsx":
            run = for_passing_on(run) if fold else run
            chosen = {table: table_named(run, table)} if table else with_contents(tables(run))
            save_bytes(as_workbook(chosen, synthetic=run.synthetic), path)
        case ".json":
            save_bytes(whole_json(run).encode(), path)
        case _:
            save_sheet(results(run, "region").sheet(synthetic=run.synthetic), path)


def for_passing_on(run: Run) -> Run:
    return folded(run, together)


def whole_json(run: Run) -> str:
    return as_json_object(tables(run), synthetic=run.synthetic)
