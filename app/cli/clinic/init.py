"""`rehablens init`"""

from argparse import ArgumentParser, Namespace

from app.cli.clinic.signin import add_clinic_options, location_from, login_from, with_server_password
from app.cli.console import add_instrument_option, note
from app.text.commands import CREATED, PRINT_THE_KEY
from app.text.synthetic import clinic_title
from core.instruments.instrument import instrument_text
from db.access.opening import create_clinic
from db.engine.folders import folder_at
from db.engine.server import is_server


def add_arguments(parser: ArgumentParser) -> None:
    add_clinic_options(parser)
    parser.add_argument("--name", help="the clinic's name, as reports show it (default: its folder's)")
    add_instrument_option(parser)
    parser.add_argument(
        "--synthetic", action="store_true", help="a clinic for practice, on demo-cohort files"
    )


def run(args: Namespace) -> None:
    location, toml = location_from(args), instrument_text(args.instrument)
    name = args.name or ("Clinic" if is_server(location) else folder_at(location).name)
    clinic, code = with_server_password(
        login_from(args, new=True),
        lambda login: create_clinic(location, name, toml, login, synthetic=args.synthetic),
    )
    clinic.close()
    note(CREATED.format(clinic=clinic_title(clinic.name, clinic.synthetic), user=clinic.user.name))
    note(PRINT_THE_KEY)
    print(code)
