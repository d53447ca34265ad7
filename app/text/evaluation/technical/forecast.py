"""How near the forecasts came to the later scores."""

from app.text.evaluation.terms import CLIENTS, METHOD, group_cell, group_heading, label, method_cell
from app.text.table import HUNDREDTHS, PERCENT, Heading, ResultTable
from core.evaluation.run import Run
from core.numbers import counted, decimal, percent


def forecast_table(run: Run) -> ResultTable:
    headings = [
        group_heading("region"),
        METHOD,
        CLIENTS,
        Heading("RMSE", "rmse", HUNDREDTHS),
        Heading("Within the 80% band", "coverage", PERCENT),
    ]
    rows = [
        (
            group_cell(row),
            method_cell(run, method),
            errors.clients,
            errors.rmse,
            errors.coverage,
        )
        for row in run.rows_by("region")
        for method, errors in row.forecasts.items()
    ]
    note = (
        "Of held-out clients who were reassessed and had a forecast. RMSE is the root mean square error, in"
        " points of the scale. The band's ends count as within it."
    )
    return ResultTable(
        "Forecast of the later score", headings, rows, note, total=len(run.pooled.forecasts) == 1
    )


def forecast_said(run: Run) -> list[str]:
    return [
        f"{label(run, method)}: the expected score was typically {decimal(errors.rmse, 1)} points out, and"
        f" the 80% band held {percent(errors.coverage, 0)} of {counted(errors.clients, 'reassessed client')}."
        for method, errors in run.pooled.forecasts.items()
        if errors.clients
    ]
