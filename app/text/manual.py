"""The manual's pages, and searching them."""

import re
from pathlib import Path
from typing import NamedTuple

import resources

MANUAL = resources.FOLDER.parent / "docs"
PAGES = {
    "clinician": "For the clinician",
    "caseload": "Caseloads and referrals",
    "calculator": "The calculator",
    "supervisor": "For the supervisor",
    "evaluation": "Settings and measures",
    "reports": "Reports of an evaluation",
    "files": "Cohort files",
    "method": "The method",
    "other-methods": "Other methods",
    "instruments": "Instruments",
    "security": "Security and accounts",
    "backups": "Backups",
    "rights": "A client's rights",
    "workstations": "Many workstations",
    "commands": "Commands",
}
FOUND = "{sections} found. Enter goes to the next."


class Section(NamedTuple):
    page: str
    place: int  # among its page's headings
    heading: str


def page_file(page: str) -> Path:
    return MANUAL / f"{page}.md"


def anchor(heading: str) -> str:
    """What a link calls it, by GitHub's rule."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def find_sections(words: list[str]) -> list[Section]:
    """Those that hold every word: first by their heading, then by how often."""
    found = []
    for page in PAGES:
        text = page_file(page).read_text(encoding="utf-8")
        # A comment in an example also starts with #.
        text = re.sub(r"```.*?```", lambda example: example[0].replace("#", " "), text, flags=re.DOTALL)
        for place, section in enumerate(re.split(r"^#+ ", text, flags=re.MULTILINE)[1:]):
            heading, body = section.partition("\n")[0], section.lower()
            if all(word in body for word in words):
                rank = sum(word in heading.lower() for word in words), sum(map(body.count, words))
                found.append((rank, Section(page, place, heading.replace("`", ""))))
    return [section for _, section in sorted(found, key=lambda each: each[0], reverse=True)]
