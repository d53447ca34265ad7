"""The clinic's key, and what a change of it is waiting for."""

from db.access.accounts import PendingKeys

ABOUT = "It changes by itself when a password ends, so that the old one opens nothing written afterwards."
CHANGED = "The clinic has a new key. Passwords and the recovery key work as before."
CONFIRMING = "Type the key that was printed when the clinic was set up. It goes on working as it is."
CONFIRMED = "That is the recovery key. Keep it as before."
SEE_ACCOUNTS = "See Clinic › Accounts."
NOT_CHANGED = "The database could not be put under the clinic's new key. {why}"
ASK_RECOVERY_KEY = "The printed recovery key (nothing, to leave it for later)"
FILE_WAITS = (
    "The database is still under a former key. It changes by itself once every other window and command has"
    " closed. New backups have the new key already."
)
_FROM_BEFORE = "A backup from before the upgrade, with a password of its time, still opens today's records."
_RECOVERY_KEY_WAITS = "To end that, confirm the recovery key or replace it."
_ACCOUNTS_WAIT = "To end that, have {names} sign in, or set their password, or disable them."
_BOTH_WAIT = (
    "To end that, confirm the recovery key or replace it, and have {names} sign in (or set their password, or"
    " disable them)."
)


def still_pending(pending: PendingKeys) -> list[str]:
    sentences = [FILE_WAITS] if pending.file else []
    if pending.accounts:
        remedy = _BOTH_WAIT if pending.recovery_key else _ACCOUNTS_WAIT
        sentences += [_FROM_BEFORE, remedy.format(names=", ".join(pending.accounts))]
    elif pending.recovery_key:
        sentences += [_FROM_BEFORE, _RECOVERY_KEY_WAITS]
    return sentences
