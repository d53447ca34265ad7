"""The first screen: worklists, and the way to each client."""
