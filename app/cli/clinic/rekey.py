"""`rehablens rekey`"""

import os
from argparse import ArgumentParser, Namespace

from app.cli.clinic.signin import add_clinic_options, can_ask, read_secret, signed_in
from app.cli.console import note, show_progress
from app.text.access import keys as words
from core.errors import UserError
from db.access.accounts import confirm_recovery_key, pending_keys
from db.access.keyring import change_key

RECOVERY_KEY = "REHABLENS_RECOVERY_KEY"


def add_arguments(parser: ArgumentParser) -> None:
    add_clinic_options(parser)


def run(args: Namespace) -> None:
    with signed_in(args) as clinic:
        wanted = pending_keys(clinic).recovery_key and (can_ask() or RECOVERY_KEY in os.environ)
        if wanted and (code := read_secret(words.ASK_RECOVERY_KEY, RECOVERY_KEY)):
            confirm_recovery_key(clinic, code)
        if not change_key(clinic, show_progress):
            raise UserError(words.FILE_WAITS)
        note("\n".join([words.CHANGED, *words.still_pending(pending_keys(clinic))]))
