"""The commands. Each module has `add_arguments(parser)` and `run(args)`, and is imported only when used."""

COMMANDS = {
    "predict": "predict for each row of a file, from a reference cohort",
    "evaluate": "compare the methods, each region predicted from the others",
    "bayes": "revise a base rate by test results, and decide",
    "demo-cohort": "write a synthetic cohort",
    "init": "create a clinic and its first supervisor",
    "import": "add a cohort file to a clinic",
    "export": "write a clinic's records as a cohort file, or one client's whole record",
    "instrument": "export a clinic's instrument, or update it with a corrected one",
    "erase": "erase a client from a clinic, for good",
    "template": "write a blank cohort file",
    "backup": "write an encrypted backup of a clinic",
    "restore": "restore a clinic from a backup",
    "rekey": "give a clinic a new key; everyone keeps their password",
    "merge": "add a workstation's backup to a clinic",
    "reference": "send a published reference to a workstation, or receive one",
    "move": "move a clinic from SQLite to PostgreSQL",
}
