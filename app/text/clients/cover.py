"""Cover between colleagues, and whose name goes on a signature."""

from core.numbers import counted
from db.caseload.cover import Workload

NOT_ASSIGNED = "Not assigned"
REASSESSMENT = "A client is on Reassessment due once their last assessment is this old."
INTERVAL_SET = "Routine reassessment is now due every {days} days."
HANDING_OVER = "Whoever takes a draft signs it as their own. Former clients stay as they are."
HANDED_OVER = "The work is handed over."
NO_DRAFTS = "No drafts are open."
SIGNATURE = "What you sign carries your full name and designation, as they are at the time."


def owner(load: Workload) -> str:
    if load.clinician is None:
        return NOT_ASSIGNED
    return load.clinician.name if load.clinician.available else f"{load.clinician.name} (cannot sign in here)"


def still_has(load: Workload) -> str:
    return f"They have {counted(load.clients, 'client')} and {counted(len(load.drafts), 'open draft')}."
