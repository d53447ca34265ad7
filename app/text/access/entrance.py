"""Getting in: setting a clinic up, signing in, recovering and unlocking."""

TAGLINE = "Rehabilitation potential of home-care clients"
BUILT_IN_NAMES = {"rai-hc": "RAI-HC", "interrai-hc": "interRAI HC"}
FORGOTTEN = (
    "A supervisor can reset your password, under Clinic. If no supervisor can sign in, use the recovery key"
    " that was printed when the clinic was set up."
)
ANOTHER_CLINIC = "Give a clinic's folder, an empty folder for a new one, or a PostgreSQL server's address."
SIGN_IN = "Use the account that your supervisor gave you."
_FIRST = "You will be its first supervisor, and can add others later."
SET_UP_HERE = f"Its records stay on this computer, encrypted. {_FIRST}"
SET_UP_ON_SERVER = f"Its records are kept on the server. {_FIRST}"
LOCKED = "Signed in as {name}. Your work is just as you left it."
RECOVERY_KEY = (
    "If every password is forgotten, this key is the only way into the clinic and its backups. Whoever has"
    " it can read every record, so lock it away, apart from this computer."
)
RESTORE_OVER = "The clinic goes back to the time of the backup. Its present files are kept aside."
RESTORE_AFRESH = "The backup becomes this computer's clinic, with its accounts and passwords."
