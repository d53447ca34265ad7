"""Every table of a run, by name, and the files that hold them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from core.dates import local_time
from core.errors import UserError
from core.evaluation import comparison, details, paper
from core.evaluation.account import data_facts, limits, method_facts
from core.evaluation.exhibit import Heading, ResultTable
from core.evaluation.findings import findings, headline
from core.evaluation.practice import practice_decisions, practice_record
from core.evaluation.run import Run
from core.prediction.methods import DEFAULT_METHODS
from core.sheets import Sheet, as_excel, as_json, as_records, save_bytes


def exhibits(run: Run) -> dict[str, Callable[[], ResultTable]]:
    """The tables that this run has. Each is made only when called."""
    found: dict[str, Callable[[], ResultTable]] = {"summary": partial(_summary, run)}
    found |= {grouping: partial(comparison.results, run, grouping) for grouping in run.tables}
    for method in run.settings.methods[1:]:
        name = "paired" if method in DEFAULT_METHODS else f"paired-{method}"
        found[name] = partial(comparison.paired, run, "region", comparison.rival(run, method), method)
    found |= {
        "calibration": partial(details.calibration_table, run),
        "net-benefit": partial(details.benefit_table, run),
        "estimates": partial(details.estimates, run),
        "k-curve": partial(details.k_table, run),
        "training": partial(details.training, run),
        "items": partial(details.items, run),
    }
    if run.samples:
        found |= {"spread": partial(details.spread, run), "samples": partial(details.samples, run)}
    if run.practice and run.practice.known.size:
        found["practice"] = partial(practice_record, run.practice, run.instrument.protocol.name)
        found["decisions"] = partial(practice_decisions, run.practice)
    return found | ({"zhu-2007": paper.published} if paper.comparable(run) else {})


def exhibit(run: Run, name: str) -> ResultTable:
    found = exhibits(run)
    if name not in found:
        raise UserError(f"This evaluation has no table “{name}”. It has: {', '.join(found)}.")
    return found[name]()


def all_sheets(run: Run) -> list[Sheet]:
    sheets = []
    for name, make in exhibits(run).items():
        sheet = make().sheet(synthetic=run.synthetic)
        sheets.append(Sheet(name, sheet.columns, sheet.rows))
    return sheets


def as_whole_json(run: Run) -> str:
    return as_json({sheet.title: as_records(sheet) for sheet in all_sheets(run)})


def save_whole(run: Run, path: Path) -> None:
    """Every table, as a workbook or as one JSON object."""
    match path.suffix.lower():
        case ".xlsx":
            save_bytes(as_excel(all_sheets(run)), path)
        case ".json":
            save_bytes(as_whole_json(run).encode(), path)
        case _:
            raise UserError(f"{path.name} cannot hold every table. End it in .pdf, .xlsx or .json.")


def _summary(run: Run) -> ResultTable:
    facts = [
        ("Finding", headline(run)),
        *findings(run),
        *data_facts(run),
        *method_facts(run),
        ("Run", f"{local_time(run.created)}, by RehabLens {run.version}"),
        *(("Limit", text) for text in limits(run)),
    ]
    if paper.comparable(run):
        facts.append(("zhu-2007", paper.published().note))
    return ResultTable("Summary", [Heading("Topic", "topic"), Heading("Text", "text")], facts)
