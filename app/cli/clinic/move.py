"""`rehablens move`"""

from argparse import ArgumentParser, Namespace

from app.cli.clinic.signin import add_clinic_options, signed_in, with_server_password
from app.cli.console import note, show_progress
from app.text import commands as words
from app.text.synthetic import clinic_title
from db.engine.folders import default_location, folder_at, set_default_location
from db.engine.keys import Login
from db.transfer.moving import move_to_server


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL", help="an empty database, as postgresql://ROLE@HOST/DATABASE")
    add_clinic_options(parser)


def run(args: Namespace) -> None:
    with signed_in(args) as clinic:
        with_server_password(
            Login("", ""),
            lambda login: move_to_server(clinic, args.url, login.server_password, show_progress),
        )
    note(words.MOVED.format(clinic=clinic_title(clinic.name, clinic.synthetic)))
    # Or the window would go on opening the folder, and work would part ways with the server.
    if clinic.folder == folder_at(default_location()):
        set_default_location(args.url)
        note(words.OPENS_THERE)
    note(words.OLD_COPY.format(folder=clinic.folder))
