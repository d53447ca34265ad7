"""Headings, codes and dates: read where they are plain, and asked about or refused where they are not."""

from datetime import date

import pytest

from app.text.files.reading import row_notes
from app.text.outcomes import DISPOSITIONS
from core.files.choices import Choices
from core.files.parts import Part
from core.files.values.code_parsing import disposition_vocabulary
from core.instruments.instrument import load_instrument
from tests.extracts import cohort_in, column, extract, matched, reading, saved


@pytest.fixture
def file_of(tmp_path):
    return lambda name, *values: saved(tmp_path, extract(*({name: value} for value in values)))


def asked(path, choices=None):
    return " ".join(question.text for question in matched(path, choices).questions)


def problems(path, choices=None):
    return [problem[:3] for problem in reading(path, choices).problems]


@pytest.mark.parametrize(
    "heading",
    ["H2A", " h2a ", "H2a_MobilityinBed", "h2a. Bed mobility", "Mobility (H2a)", "Bed mobility", "H2_A"],
)
def test_headings(tmp_path, heading):
    assert column(cohort_in(saved(tmp_path, extract({"h2a": "4"}).replace("h2a", heading))), "h2a") == ["4"]


@pytest.mark.parametrize("again", ["h2a", "H2A", "h2a.1"])
def test_a_column_named_twice(tmp_path, again):
    path = saved(tmp_path, extract({"again": "5", "h2a": "4"}).replace("again", again))
    assert "h2a is named more than once: by column 1" in asked(path)
    assert column(cohort_in(path, Choices(columns={again.lower(): ""})), "h2a") == ["4"]


def test_a_missing_item_column(tmp_path):
    path = saved(tmp_path, extract({"h3": "1"}).replace("h3", "h33"))
    assert asked(path).startswith("No column was found for h3.")
    assert column(cohort_in(path, Choices(columns={"h33": "h3"})), "h3") == ["1"]


def test_like_names_are_not_taken_for_a_part(tmp_path):
    row = {"outcome_date": "2011-01-01", "region_of_birth": "7", "h2a_at_follow_up": "6", "h2a": "1"}
    cohort = cohort_in(saved(tmp_path, extract(row)))
    assert (column(cohort, "h2a"), cohort.assessments.region.tolist()) == (["1"], [""])


def test_ids_are_text(tmp_path):
    ids = ["001017", "1017", "12E3", "12000", "NA", "1017.1"]
    rows = [{"client_id": each, "name": f"Test {each}"} for each in ids]
    assert cohort_in(saved(tmp_path, extract(*rows))).clients.client_id.tolist() == ids


@pytest.mark.parametrize("text", ["", ".", "NULL", "#N/A", "1.23457E+11", "1e+05", "Total", "Grand Total"])
def test_what_is_no_id_is_refused(file_of, text):
    assert problems(file_of("client_id", "1", text)) == [(3, "client_id", text)]


def test_rows_without_an_id_do_not_become_one_client(file_of):
    assert problems(file_of("client_id", "NA", "1", "NA")) == [(2, "client_id", "NA"), (4, "client_id", "NA")]


def test_ids_and_regions_that_look_the_same_are_the_same(file_of):
    texts = ["0 1", "0\xa01", "\u200b0 1", "\ufeff0 1\xa0", '="0 1"']
    assert cohort_in(file_of("client_id", *texts)).clients.client_id.tolist() == ["0 1"]
    assert set(cohort_in(file_of("region", *texts)).assessments.region) == {"0 1"}


def test_what_is_no_region(file_of):
    assert cohort_in(file_of("region", ".", "NULL", "#N/A")).assessments.region.tolist() == [""] * 3
    assert problems(file_of("region", "North", "TOTAL")) == [(3, "region", "TOTAL")]


@pytest.mark.parametrize("step", [1, -1])
def test_regions(file_of, step):
    regions = cohort_in(file_of("region", *["NA", "north ", "North", "NORTH", "5.0", "5"][::step]))
    assert regions.assessments.region.tolist()[::step] == ["NA", "North", "North", "North", "5", "5"]


def test_codes(file_of):
    given = ["1.0", "01", "1.0E+00", "8", "Total dependence", "3 - Limited help", "", ".", "NA", "9", "9.0"]
    assert column(cohort_in(file_of("h2a", *given)), "h2a") == ["1", "1", "1", "8", "6", "3", *[None] * 5]


@pytest.mark.parametrize("value", ["1.5", "7", "-1", "Yes", "1,000", "inf"])
def test_a_wrong_code_is_refused_with_its_row_and_column(file_of, value):
    [problem] = reading(file_of("h2a", "0", value)).problems
    assert str(problem).startswith(f"Row 3, column h2a: h2a has no code “{value}”.")


def test_yes_and_no(file_of):
    words = ["Yes", "no", "TRUE", "false", "Y", "1.0", "NA"]
    assert column(cohort_in(file_of("h3", *words)), "h3") == ["1", "0", "1", "0", "1", "1", None]
    assert cohort_in(file_of("outcome", *words)).assessments.outcome.tolist() == [1, 0, 1, 0, 1, 1, -1]


@pytest.mark.parametrize(("name", "target"), [("outcome", Part.OUTCOME), ("h3", "h3")])
def test_ones_and_twos_are_asked_about_until_both_are_given(file_of, name, target):
    path = file_of(name, "1", "2", "")
    assert f"Column {name} is coded in its own way (1, 2)" in asked(path)
    assert asked(path, Choices(codes={target: {"2": "1"}}))
    assert not asked(path, Choices(codes={target: {"1": "0", "2": "1"}}))


def test_a_column_of_ones_among_ones_and_twos_is_asked_about(tmp_path):
    others = ("h3", "k8b", "k8d", "h7a", "h7b", "h7c")
    rows = [dict.fromkeys(others, code) | {"k8c": "1", "outcome": "1"} for code in "12"]
    path, coding = saved(tmp_path, extract(*rows)), {"1": "0", "2": "1"}
    codes = dict.fromkeys(others, coding)
    assert {q.text.split()[1] for q in matched(path, Choices(codes=codes)).questions} == {"k8c", "outcome"}
    choices = Choices(codes=codes | {"k8c": coding, Part.OUTCOME: coding})
    for given in (choices, choices.for_next_time()):
        assert column(cohort_in(path, given), "k8c") == ["0", "0"]


def test_outcomes_that_are_all_positive_are_remarked_on(file_of):
    assert "Every outcome given is positive" in row_notes(reading(file_of("outcome", "1", "1", "")))[-2]


@pytest.mark.parametrize(("item", "codes"), [("h2a", "1234567"), ("c3", "12345"), ("p6", "123")])
def test_a_scale_that_counts_from_one_is_asked_about(file_of, item, codes):
    assert "coded in its own way" in asked(file_of(item, *codes))
    choices = Choices(codes={item: {code: str(int(code) - 1) for code in codes}})
    assert column(cohort_in(file_of(item, *codes), choices), item) == list("0123456"[: len(codes)])
    assert asked(file_of(item, "0", "1", "2"), choices)


def test_earlier_codes_apply_only_to_a_file_that_is_coded_so(file_of):
    earlier = Choices(codes={Part.OUTCOME: {"1": "0", "2": "1"}}).for_next_time()
    assert cohort_in(file_of("outcome", "1", "2"), earlier).assessments.outcome.tolist() == [0, 1]
    assert cohort_in(file_of("outcome", "1", "0"), earlier).assessments.outcome.tolist() == [1, 0]
    assert asked(file_of("outcome", "1", "1"), earlier)
    assert asked(file_of("outcome", "0", "1", "2"), earlier)


def test_dispositions(tmp_path):
    words = ["home", "Long-term care", "DIED", "LTC"]
    path = saved(tmp_path, extract(*({"discharge_date": "2011-05-03", "disposition": w} for w in words)))
    assert problems(path) == [(5, "disposition", "LTC")]
    cohort = cohort_in(path, Choices(codes={Part.DISPOSITION: {"ltc": "long_term_care"}}))
    assert cohort.discharges.disposition.tolist() == ["home", "long_term_care", "died", "long_term_care"]


def test_another_instruments_columns_codes_and_ranges(tmp_path, checks):
    ist = load_instrument(checks / "ist.toml")
    cells = {item.id: next(iter(item.codes), "50") for item in ist.items} | {"RDELAY": "12,5", "RCT": "yes"}
    text = f"COUNTRY;OCCODE;{';'.join(cells)}\n" + "".join(
        f"UK;{o};{';'.join(cells.values())}\n" for o in "1390"
    )
    cohort = cohort_in(saved(tmp_path, text), instrument=ist)
    assert cohort.assessments.outcome.tolist() == [0, 1, -1, -1]
    assert (column(cohort, "RDELAY")[0], column(cohort, "RCT")[0]) == ("12.5", "Y")
    assert (cohort.assessments.region[0], cohort.clients.sex[0]) == ("UK", "F")


@pytest.mark.parametrize(
    "text",
    [
        "2011-05-03",
        "2011/5/3",
        "20110503",
        "20110503.0",
        "03MAY2011",
        "03MAY2011:14:30:00",
        "3-May-11",
        "May 3rd, 2011",
        "Tuesday, May 3, 2011",
        "3 mai 2011",
        "40666",
        "40666.6",
        "2011-05-03T23:30:00-05:00",
        "2011-05-03 2:30 PM",
    ],
)
def test_dates_that_leave_no_doubt(file_of, text):
    assert cohort_in(file_of("assessment_date", text)).assessments.date.tolist() == [date(2011, 5, 3)]


def test_one_date_settles_its_columns_order(tmp_path):
    rows = [("03/05/2011", "03/05/1941"), ("20/10/2011", "10/20/1941")]
    cohort = cohort_in(saved(tmp_path, extract(*({"assessment_date": a, "birth_date": b} for a, b in rows))))
    assert cohort.assessments.date.tolist() == [date(2011, 5, 3), date(2011, 10, 20)]
    assert cohort.clients.birth_date.tolist() == [date(1941, 3, 5), date(1941, 10, 20)]


def test_dates_that_could_be_either_are_asked_about(file_of):
    path = file_of("assessment_date", "01/01/2011", "03/05/2011", "2011-10-20")
    assert "“03/05/2011” is 2011-05-03 or 2011-03-05" in asked(path)
    cohort = cohort_in(path, Choices(date_orders={Part.ASSESSMENT_DATE: "mdy"}))
    assert cohort.assessments.date[1].item() == date(2011, 3, 5)
    assert "2011-10-20 or 2020-10-11" in asked(file_of("assessment_date", "20/10/11"))


def test_empty_date_masks(file_of):
    dates = cohort_in(file_of("assessment_date", "0000-00-00", "  /  /    ", "00000000")).assessments.date
    assert dates.tolist() == [None] * 3


def test_dates_that_a_spreadsheet_half_converted_are_refused(file_of):
    early = ["2011-03-05", "2011-12-01", "2012-01-07", "2012-06-11"]
    assert [value for *_, value in problems(file_of("assessment_date", *early, "20/10/2011"))] == early
    assert not problems(file_of("assessment_date", *early, "2012-06-25", "20/10/2011"))


def test_days_counted_from_1960_are_not_taken_for_excels(file_of):
    assert [value for *_, value in problems(file_of("birth_date", "3000", "-5000"))] == ["3000", "-5000"]


def test_mixed_orders(file_of):
    path = file_of("assessment_date", "20/10/2011", "10/21/2011", "03/05/2011")
    assert "mixes orders of day and month, as in “10/21/2011” and “20/10/2011”" in asked(path)
    assert problems(path, Choices(date_orders={Part.ASSESSMENT_DATE: "dmy"})) == [
        (3, "assessment_date", "10/21/2011")
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("assessment_date", "2011-02-30"),
        ("assessment_date", "2999-01-01"),
        ("assessment_date", "18750"),
        ("assessment_date", "3-May-60"),
        ("assessment_date", "1899-12-30"),
        ("assessment_date", "01/01/1900"),
        ("assessment_date", "May 2011"),
        ("assessment_date", "3 jui 2011"),
        ("assessment_date", "1/" + "9" * 30 + "/2011"),
        ("birth_date", "1941"),
        ("birth_date", "3-May-20"),
    ],
)
def test_what_is_not_surely_a_date_is_refused(file_of, name, text):
    assert problems(file_of(name, text)) == [(2, name, text)]


def test_a_disposition_is_read_by_the_name_that_the_app_shows():
    assert list(map(disposition_vocabulary().read, DISPOSITIONS.values())) == list(DISPOSITIONS)
