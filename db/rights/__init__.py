"""A client's rights: a copy of their record, erasure, and not being anyone's neighbour."""
