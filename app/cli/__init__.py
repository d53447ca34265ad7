"""The commands. Each module has `add_arguments(parser)` and `run(args)`, and is imported only when used."""

# For each, its module and its summary.
COMMANDS = {
    "predict": ("predict", "predict for each row of a file, from a reference cohort"),
    "evaluate": ("evaluate", "compare the methods, each region predicted from the others"),
    "bayes": ("bayes", "revise a base rate by test results, and decide"),
    "demo-cohort": ("demo_cohort", "write a synthetic cohort"),
    "init": ("clinic.init", "create a clinic and its first supervisor"),
    "import": ("clinic.import_", "add a cohort file to a clinic"),
    "export": ("clinic.export", "write a clinic's records as a cohort file, or one client's whole record"),
    "instrument": ("clinic.instrument", "export a clinic's instrument, or update it with a corrected one"),
    "erase": ("clinic.erase", "erase a client from a clinic, for good"),
    "template": ("template", "write a blank cohort file"),
    "backup": ("clinic.backup", "write an encrypted backup of a clinic"),
    "restore": ("clinic.restore", "restore a clinic from a backup"),
    "rekey": ("clinic.rekey", "give a clinic a new key; everyone keeps their password"),
    "merge": ("clinic.merge", "add a workstation's backup to a clinic"),
    "reference": ("clinic.reference", "send a published reference to a workstation, or receive one"),
    "move": ("clinic.move", "move a clinic from SQLite to PostgreSQL"),
}
