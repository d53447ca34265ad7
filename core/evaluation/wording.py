from core.evaluation.run import Run
from core.numbers import counted, percent


def run_title(run: Run) -> str:
    settings = run.settings
    parts = [
        counted(run.pooled.clients, "client"),
        f"K = {settings.k:,}",
        f"threshold {percent(run.threshold)}",
        settings.start and f"from {settings.start}",
        settings.end and f"to {settings.end}",
        settings.sample and "paper protocol",
        settings.folds and "cross-validated",
        *(run.label(method) for method in settings.methods[2:]),
    ]
    return " · ".join(str(part) for part in parts if part)
