"""Words live in `app/text/`, so that a translation would have one folder to go through."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
# These build error messages, or say what is wrong with a file, away from where that is raised.
ERRORS = """
    core/files/import_plan.py core/files/matching.py core/files/problems.py core/files/questions.py
    core/files/rows core/files/tables/delimited.py core/files/tables/grid.py core/files/values
    core/instruments/instrument.py core/instruments/item.py core/instruments/rule.py core/instruments/scale.py
    core/instruments/versions.py core/records/validity.py
    db/backup/read.py db/engine/errors.py db/engine/keys.py db/engine/locks.py
"""
# These hold what other programs, or format 1, write or read; and made-up clients.
DATA = """
    core/files/export/bundle.py core/files/parts.py core/files/tables/header.py core/files/tables/opening.py
    core/records/matching/spelling.py core/records/synthetic
    db/demo db/formats/results.py db/formats/runs.py db/migrations/format_1_actions.py
"""
# Elsewhere, how each of these begins: a piece of an error message, what a user types, or a stored name.
FEW = re.compile(
    r"The probabilities add| It usually takes|region {}|K = {} needs|more client|The records end"
    r"|Assessed outside|Left out for|{} already holds|connection failed|a backup of|a reference file"
    r"|The note of the chosen|Cannot write to|This was written|{} to {}$|{} of {}$"
    r"|not done$|not defined$|\(no region\)|\(no questionnaire\)|Synthetic demo clinic"
)
PHRASE = re.compile(r"(?<![\w{])[A-Za-z][a-z]+ [a-z{]|(?<![\w{])[A-Za-z][a-z]+ [0-9]|} [a-z]{2}")
SENTENCE = re.compile(r"^(?=.*[a-z]{2}).* \S*[\w}”)]\.( |$)")
CODE = re.compile(r"\s*[A-Z]{5,} |\(?<")  # SQL and XML


def texts(node):
    """The strings under a node, but for docstrings, types and what is raised."""
    if isinstance(node, ast.JoinedStr):
        yield node.lineno, "".join(v.value if isinstance(v, ast.Constant) else "{}" for v in node.values)
        children = [v for v in node.values if not isinstance(v, ast.Constant)]
    elif isinstance(node, ast.Constant):
        children = []
        if isinstance(node.value, str):
            yield node.lineno, node.value
    elif isinstance(node, ast.Raise | ast.Assert) or is_docstring(node):
        children = []
    else:
        types = [getattr(node, name, None) for name in ("annotation", "returns")]
        children = [child for child in ast.iter_child_nodes(node) if child not in types]
    for child in children:
        yield from texts(child)


def is_docstring(node):
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def found(pattern, folders, spared=()):
    paths = (path for folder in folders for path in (ROOT / folder).rglob("*.py"))
    return [
        (path.name, line, text)
        for path in sorted(paths)
        if not any(path.is_relative_to(ROOT / each) for each in spared)
        for line, text in texts(ast.parse(path.read_bytes()))
        if pattern.search(text) and not CODE.match(text)
    ]


def test_core_and_db_word_nothing_but_errors():
    phrases = found(PHRASE, ["core", "db"], (ERRORS + DATA).split())
    assert [each for each in phrases if not FEW.match(each[-1])] == []


def test_the_window_the_commands_and_the_reports_hold_no_sentence():
    assert found(SENTENCE, ["app"], ["app/text", "app/main.py"]) == []
