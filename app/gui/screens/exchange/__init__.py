"""Bringing records in and taking them out: the Data tab of the Clinic screen, and the import dialog."""
