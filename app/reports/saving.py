"""A run as a file, of the kind that its name ends in."""

from dataclasses import replace
from pathlib import Path

from app.text.evaluation.comparison import results
from app.text.evaluation.pages import tables
from core.evaluation.run import Run
from core.sheets import as_excel, as_json, as_records, save_bytes, save_sheet


def save_run(run: Run, path: Path) -> None:
    match path.suffix.lower():
        case ".pdf":
            # Only a PDF needs Qt, which is slow to import.
            from app.reports.document import ensure_application
            from app.reports.evaluation import evaluation_report

            ensure_application()
            evaluation_report(run).save_pdf(path)
        case ".xlsx":
            sheets = (
                replace(t.sheet(synthetic=run.synthetic), title=name) for name, t in tables(run).items()
            )
            save_bytes(as_excel(sheets), path)
        case ".json":
            save_bytes(whole_json(run).encode(), path)
        case _:
            save_sheet(results(run, "region").sheet(synthetic=run.synthetic), path)


def whole_json(run: Run) -> str:
    return as_json({name: as_records(t.sheet(synthetic=run.synthetic)) for name, t in tables(run).items()})
