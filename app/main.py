"""The `rehablens` command."""

import io
import keyword
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module

from app.cli import COMMANDS
from core import VERSION
from core.errors import UserError


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    # Our matrices are small, and idle threads of the linear algebra library only burn time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a pipe on Windows could not otherwise hold every name
    args = _parser(argv).parse_args(argv)
    try:
        if args.command is None:
            from app.gui.launch import open_window  # Qt is loaded only for the window

            return open_window(demo=args.demo, location=args.clinic)
        args.run(args)
        sys.stdout.flush()
    except UserError as error:
        print(f"rehablens: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0


def _parser(argv: Sequence[str]) -> ArgumentParser:
    parser = ArgumentParser(
        prog="rehablens",
        description="Rehabilitation potential of home-care clients. Without a command, opens the window.",
    )
    parser.add_argument("--version", action="version", version=f"RehabLens {VERSION}")
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--demo", action="store_true", help="open the synthetic demo clinic")
    which.add_argument(
        "--clinic", metavar="DIR", help="open the clinic in this folder or at this PostgreSQL URL"
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name in argv:
            module = import_module(f"app.cli.{name.replace('-', '_')}{'_' * keyword.iskeyword(name)}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser
