"""Merging a workstation's backup into a clinic."""
