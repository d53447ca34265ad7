from core.records.matching.identity import fold


def test_folding_drops_case_and_accents():
    assert fold("ÉLØ Straße") == "elo strasse"
