"""Accounts, roles and passwords."""

from db.clinic import Role

ROLES: dict[Role, str] = {"clinician": "Clinician", "supervisor": "Supervisor"}
DUTIES: dict[Role, str] = {
    "clinician": "Find clients, assess them and use the calculator",
    "supervisor": "Assess, and also import, export, evaluate, publish and manage the clinic",
}
# The question, what it means, and the result.
NEW_ROLE: dict[Role, tuple[str, str, str]] = {
    "clinician": (
        "Make {name} a clinician?",
        "A clinician may find clients, assess them and use the calculator.",
        "{name} is now a clinician.",
    ),
    "supervisor": (
        "Make {name} a supervisor?",
        "A supervisor may also import, export, evaluate, publish and manage the clinic.",
        "{name} is now a supervisor.",
    ),
}
PASSWORD_SET = "{name} can sign in with the new password."
DISABLED = "{name} is disabled. Setting a password enables the account again."
IDLE_SET = "Windows now lock when idle for {time}."
OWN_PASSWORD = (
    "Signed in as {name}. Your password is what protects the records if this computer is stolen. Four"
    " unrelated words make a good one."
)
IDLE_LOCK = "An unattended window hides everything until its password is given. Ctrl+L locks it at once."
RECOVERY_KEY = "It sets a new password when no supervisor can sign in. Replace it if it is lost or seen."
ADDED = "The account is added. Ask its user to choose their own password, under Clinic."
ENABLES = "This enables the account again."
REPLACES = "The present one stops working."
DISABLING = "Their password stops working at once. All that they signed stays, under their name."
REPLACING_KEY = "The present key will no longer open the clinic. It still opens the backups made so far."
PASSWORD_CHANGED = "Your password is changed."
IN_DEMO = "The demo is not encrypted and has no passwords. This tab works in a clinic of your own."
