"""Evaluation runs, published references and saved calculations."""
