"""Moving a clinic from its folder to a PostgreSQL server."""

from core.errors import UserError
from core.progress import Progress, quiet
from db.access.keyring import keyholder
from db.access.opening import create_tables
from db.clinic import Clinic
from db.engine.bulk import copy_tables
from db.engine.connections import write_to
from db.engine.server import is_server, server_engine


def move_to_server(clinic: Clinic, url: str, server_password: str = "", progress: Progress = quiet) -> None:
    """Copy everything, accounts and drafts included, in one transaction. The folder is left as it is."""
    keyholder(clinic)
    if clinic.folder is None or not is_server(url):
        raise UserError("A clinic moves from a folder to an address such as postgresql://ROLE@HOST/DATABASE.")
    server = server_engine(url, server_password)
    try:
        # As a change, so that nobody writes meanwhile and both copies record the move.
        with clinic.changing("clinic_moved", role="supervisor") as change, write_to(server) as target:
            create_tables(target)
            copy_tables(change.connection, target, progress)
    finally:
        server.dispose()
