"""What a PDF says."""

import shutil
import subprocess

import pytest


def pdf_text(path, order="-layout"):
    if not shutil.which("pdftotext"):
        pytest.skip("needs Poppler's pdftotext")
    return subprocess.check_output(["pdftotext", order, path, "-"], encoding="utf-8")


def pdf_pages(path):
    """Each as one line."""
    return [" ".join(page.replace("ﬁ", "fi").split()) for page in pdf_text(path).split("\f")[:-1]]
