"""What the Evaluation screen says around a run."""

# Each is a title and its text, in place of results.
FOR_SUPERVISORS = (
    "Evaluation is for supervisors",
    "Here a supervisor measures how well the methods predict, and publishes the past clients that the form"
    " draws on. On the assessment form, the basis of an estimate shows you its measured error rates.",
)
NO_RECORDS = (
    "Nothing to evaluate yet",
    "An evaluation needs past clients whose outcome is known. Import the clinic's history to see how well"
    " the methods predict here, and to give the form its similar clients.",
)
NO_RUN = (
    "No evaluation yet",
    "Press Run. Each region is then predicted from the others, and the calls are checked against what"
    " happened. Nothing changes for clinicians until you publish.",
)
CROSS_VALIDATING = "{why} Cross-validation holds out random groups of clients instead."
EVALUATING_AGAIN = "Evaluating… Until it is done, the last run is shown."
OTHER_SETTINGS = "Stale: this run was made with other settings. Press Run to bring it up to date."
OTHER_RECORDS = "Stale: the records have changed since this run. Press Run to bring it up to date."
SAVED = "Saved {path}. {why_stale}"
BOARD_KINDS = {"pdf": "PDF, two pages"}
REPORT_KINDS = {
    "pdf": "PDF, the technical report",
    "xlsx": "Excel, every table",
    "csv": "CSV for an analyst, with small groups: the table of regions",
    "json": "JSON for an analyst, with small groups: every table",
}
