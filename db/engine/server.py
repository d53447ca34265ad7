"""A clinic on a PostgreSQL server."""

import os
import re
from contextlib import suppress
from functools import partial
from ipaddress import ip_address
from typing import Any

from sqlalchemy import Engine, create_engine

from core.errors import UserError
from db.engine.connections import PATIENCE

# A dead network is noticed in seconds, not in the hours that the system would take.
_TIMEOUTS = {
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "tcp_user_timeout": 30_000,
}
_SESSION = (
    "SET DateStyle = ISO; SET client_encoding = UTF8;"
    # The server's log must not receive clients' details along with a failed statement.
    " SET log_parameter_max_length_on_error = 0;"
    # A workstation unplugged in the middle of a change must not keep its turn.
    " SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4;"
    " SET tcp_user_timeout = '30s'"  # keepalives wait while a reply is still in flight
)


class ServerPasswordError(UserError):
    """The server wants a password for its own role, and was given none or a wrong one."""


def is_server(location: str) -> bool:
    return "://" in location


def server_engine(url: str, password: str = "") -> Engine:
    """Without a `password`, PostgreSQL's own sources apply: its password file, or PGPASSWORD."""
    options = connection_options(url) | ({"password": password} if password else {})
    return create_engine(
        "postgresql+psycopg://",
        creator=partial(_connect, options),
        pool_size=2,
        max_overflow=-1,
        pool_pre_ping=True,  # so that work goes on by itself once a lost server is back
        hide_parameters=True,
    )


def connection_options(url: str) -> dict[str, Any]:
    """What a URL asks for, if that is safe. No message quotes it, since it might hold a password."""
    try:
        from psycopg import ProgrammingError, conninfo
    except ImportError:
        raise UserError('A clinic on a server needs the extra: pip install ".[postgresql]".') from None
    # A certificate's path is pasted as Windows gives it, with spaces and perhaps in quotes.
    url = url.strip().replace('"', "").replace(" ", "%20")
    try:
        options = conninfo.conninfo_to_dict(url.replace("postgresql+psycopg://", "postgresql://", 1))
    except ProgrammingError:
        raise UserError("Write the server's address as postgresql://ROLE@HOST/DATABASE.") from None
    # A password with a slash in it is parsed as a port and a path.
    misread = "@" in url and not re.fullmatch("[0-9,]*", str(options.get("port", "")))
    if any("password" in name for name in options) or misread or re.search("//[^@?]*:[^@?]*@", url):
        raise UserError(
            "Take the password out of the URL, where others could read it. RehabLens asks for it, or takes"
            " it from PostgreSQL's password file or PGPASSWORD."
        )
    if not _is_local(options) and options.setdefault("sslmode", "verify-full") != "verify-full":
        raise UserError("A server on another machine needs verified TLS. Use sslmode=verify-full.")
    return _TIMEOUTS | {"application_name": "RehabLens"} | options


def _is_local(options: dict[str, Any]) -> bool:
    def given(name: str) -> str:
        return str(options.get(name) or os.environ.get(f"PG{name.upper()}", ""))

    # A service file could name any host.
    return not given("service") and all(
        map(_is_this_machine, f"{given('host')},{given('hostaddr')}".split(","))
    )


def _is_this_machine(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host in ("", "localhost") or host.startswith("/")


def _connect(options: dict[str, Any]) -> Any:
    import psycopg

    from db.engine.watchdog import WatchedConnection

    try:
        connection = WatchedConnection.open(options)
    except psycopg.OperationalError as error:
        cause = str(error).splitlines()[0].removeprefix("connection failed: ").rstrip(".")
        if error.pgconn and error.pgconn.needs_password:
            raise ServerPasswordError("The database server needs a password for its role.") from None
        # A refusal comes without a code, and in the server's own language. So its words are passed on.
        if error.pgconn and error.pgconn.used_password:
            raise ServerPasswordError(f"The database server refused its role's sign-in ({cause}).") from None
        raise UserError(f"The database server cannot be reached, so nothing was done ({cause}).") from None
    connection.execute(f"SET lock_timeout = '{PATIENCE}s'; {_SESSION}")
    connection.commit()
    return connection
