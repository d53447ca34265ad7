"""Finding clients, and each client's page."""
