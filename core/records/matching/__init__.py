"""When two spellings, clients or records are the same."""
