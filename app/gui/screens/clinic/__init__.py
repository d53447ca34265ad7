"""The Clinic screen: data, accounts, the audit log, backups and workstations."""
