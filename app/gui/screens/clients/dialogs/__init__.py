"""The dialogs that choose a client, or change their details and records."""
