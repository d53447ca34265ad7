"""The words of the audit log, backups and workstations."""
