"""The `rehablens` command."""

import atexit
import errno
import gc
import io
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import TextIO

from app.cli import COMMANDS
from core import VERSION
from core.errors import UserError


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    # Our matrices are small, and idle threads of the linear algebra library only burn time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _prepare_streams()
    try:
        try:
            return _run(argv)
        finally:
            sys.stdout.flush()
    except UserError as error:
        return _fail(str(error))
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        _silence(sys.stdout)
        # The reader, such as `head`, has had enough. Windows calls that an invalid argument.
        if error.errno == errno.EPIPE or (
            os.name == "nt" and error.errno == errno.EINVAL and not error.filename
        ):
            _silence(sys.stderr)
            return 141
        what = f"use {error.filename}" if error.filename else "write the output"
        return _fail(f"Cannot {what}: {error.strerror}.")


def _run(argv: Sequence[str]) -> int:
    args = _parser(argv).parse_args(argv)
    if args.demo_instrument and (args.command or not args.demo):
        raise UserError(
            "Here --instrument chooses the window's --demo. A command's own comes after its name."
        )
    gc.set_threshold(100_000)  # or a quarter of the time to load a clinic goes to looking for cycles
    if args.command is None:
        from app.gui.launch import open_window  # Qt is loaded only for the window

        return open_window(demo=args.demo, location=args.clinic, instrument=args.demo_instrument)
    atexit.register(gc.freeze)  # or Python spends up to 0.2 s on its way out in looking for cycles
    args.run(args)
    return 0


def _prepare_streams() -> None:
    """Where one is closed, notes can go unread, but writing a result must fail."""
    sys.stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w", encoding="utf-8")
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a pipe on Windows could not otherwise hold every name


def _fail(message: str) -> int:
    try:
        print(f"rehablens: {message}", file=sys.stderr, flush=True)
    except OSError:
        _silence(sys.stderr)
    return 1


def _silence(stream: TextIO) -> None:
    """Python would otherwise try it again as it exits, and complain."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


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
    parser.add_argument(
        "--instrument", dest="demo_instrument", metavar="NAME", help="for --demo: rai-hc or interrai-hc"
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, (module_name, summary) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name in argv:
            module = import_module(f"app.cli.{module_name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser
