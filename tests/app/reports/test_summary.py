import re
from dataclasses import replace

import msgspec

from app.reports.summary import summary
from tests.cohorts import answers
from tests.pdfs import pdf_pages
from tests.visits import complete_draft, new_client, sign_draft


def pages(clinic, tmp_path, **content):
    draft = complete_draft(new_client(clinic, "004217", "Zoe <b>Example"))
    record = sign_draft(clinic, replace(draft, content=msgspec.structs.replace(draft.content, **content)))
    summary(clinic, record, record.result).save_pdf(tmp_path / "summary.pdf")
    return pdf_pages(tmp_path / "summary.pdf")


def test_64_items_and_a_long_note_fit_one_page_with_their_text_as_typed(
    make_clinic, wide_instrument, tmp_path
):
    given = answers() | {f"x{n}": "1" for n in range(45)}
    (page,) = pages(make_clinic(wide_instrument), tmp_path, answers=given, note="Hb <7 and age >65\n" * 30)
    for text in ("Zoe <b>Example", "Hb <7 and age >65", "CAP: Not triggered", "x44 Extra 44 1 Yes"):
        assert text in page


def test_a_note_too_long_for_one_page_is_never_cut_and_each_page_names_the_client(clinic, tmp_path):
    printed = pages(clinic, tmp_path, note="".join(f"Line {n}.\n" for n in range(150)))
    assert set(re.findall(r"Line (\d+)", " ".join(printed))) == set(map(str, range(150)))
    assert ["Client 004217" in page for page in printed] == [True] * len(printed)
