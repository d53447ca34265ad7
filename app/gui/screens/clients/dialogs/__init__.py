"""The dialogs that change a client's details and records."""
