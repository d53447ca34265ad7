"""The commands. Each module has `add_arguments(parser)` and `run(args)`, and is imported only when used."""

from typing import NamedTuple


class Command(NamedTuple):
    module: str
    summary: str


COMMANDS = {
    "predict": Command("predict", "predict for each row of a file, from a reference cohort"),
    "evaluate": Command("evaluate", "compare the methods, each region predicted from the others"),
    "bayes": Command("bayes", "revise a base rate by test results, and decide"),
    "demo-cohort": Command("demo_cohort", "write a synthetic cohort"),
    "init": Command("clinic.init", "create a clinic and its first supervisor"),
    "import": Command("clinic.import_", "add a cohort file to a clinic"),
    "export": Command(
        "clinic.export", "write a clinic's records as a cohort file, or one client's whole record"
    ),
    "instrument": Command(
        "clinic.instrument", "export a clinic's instrument, or update it with a corrected one"
    ),
    "erase": Command("clinic.erase", "erase a client from a clinic, for good"),
    "template": Command("template", "write a blank cohort file"),
    "backup": Command("clinic.backup", "write an encrypted backup of a clinic"),
    "restore": Command("clinic.restore", "restore a clinic from a backup"),
    "rekey": Command("clinic.rekey", "give a clinic a new key; everyone keeps their password"),
    "merge": Command("clinic.merge", "add a workstation's backup to a clinic"),
    "reference": Command("clinic.reference", "send a published reference to a workstation, or receive one"),
    "move": Command("clinic.move", "move a clinic from SQLite to PostgreSQL"),
}
