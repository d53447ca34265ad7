from dataclasses import replace
from datetime import date

import pytest

from core.errors import UserError
from db.caseload.lookalikes import likely_duplicates
from db.clinic import ChangedElsewhereError
from db.records.clients import Details, edit_client
from tests.evaluations import add_history
from tests.visits import new_client, search_clients

BORN = date(1940, 5, 3)


def found(clinic, text):
    return [client.client_id for client in search_clients(clinic, text)]


def test_search_is_blind_to_case_accents_and_word_order(clinic):
    new_client(clinic, "001017", "Zoé Ëxample")
    new_client(clinic, "1017", "100% Sample_")
    assert found(clinic, "EXAMPLE, zoe") == found(clinic, "zoé") == ["001017"]
    assert found(clinic, "1017") == ["1017", "001017"]
    assert found(clinic, "%") == found(clinic, "_") == ["1017"]
    assert found(clinic, "' OR 1=1 --") == []


def test_an_exact_id_comes_first_among_any_number_of_matches(clinic):
    add_history(clinic, 600)
    new_client(clinic, "0", "Zzz")
    assert found(clinic, "0")[0] == "0"


def test_an_id_is_never_given_twice(clinic):
    new_client(clinic, "7", "First Example")
    with pytest.raises(UserError, match="taken by First Example"):
        new_client(clinic, "7", "Second Example")


def test_a_region_keeps_one_spelling(clinic):
    new_client(clinic, "1", region="Montréal")
    assert new_client(clinic, "2", region="montreal").region == "Montréal"


@pytest.mark.parametrize(
    ("client_id", "name", "born", "alike"),
    [
        ("2", "example, ZOE", None, True),
        ("2", "Z. Example", BORN, True),
        ("0017", "Other Sample", None, True),
        ("2", "Z. Example", date(1941, 1, 1), False),
        ("1", "", BORN, False),
    ],
)
def test_likely_duplicates(clinic, client_id, name, born, alike):
    known = new_client(clinic, "17", "Zoé Example", BORN)
    assert likely_duplicates(clinic, Details(client_id, name, born, "", "North")) == [known] * alike


def test_an_edit_from_a_stale_copy_overwrites_nothing(clinic):
    client = new_client(clinic, "1", "Example")
    edit_client(clinic, client, Details("1", "Corrected", None, "", "North"))
    with pytest.raises(ChangedElsewhereError):
        edit_client(clinic, client, Details("1", "Other", None, "", "North"))
    assert [each.name for each in search_clients(clinic, "1")] == ["Corrected"]


def test_details_that_were_once_anothers_make_a_new_client(clinic):
    first = new_client(clinic, "1", "Example")
    edit_client(clinic, first, replace(first, client_id="2"))
    assert new_client(clinic, "1", "Example").id != first.id
