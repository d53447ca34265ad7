"""What one method learned, as a section of the evaluation report."""

from app.reports.document import Document
from app.text import learned as learned_text
from core.instruments.instrument import Instrument
from core.numbers import percent
from core.prediction.methods.learned import Coefficients, FoundRule, Gallery, Learned, Weights
from core.sheets import Sheet


def add_learned(document: Document, instrument: Instrument, learned: Learned | None) -> None:
    """The section has its own heading. Nothing is added for a method that learns nothing."""
    if learned is None:
        return
    title, text = learned_text.introduction(instrument, learned)
    document.heading(title)
    document.paragraph(text)
    match learned:
        case Weights():
            listing = learned_text.weight_listing(instrument, learned)
        case Coefficients():
            listing = learned_text.odds_listing(instrument, learned)
        case Gallery():
            document.paragraph(
                " · ".join(learned_text.usual_lines(instrument, learned)), lead="The usual answers."
            )
            listing = _profile_listing(instrument, learned)
        case FoundRule():
            for rule, name in learned_text.rule_titles(instrument, learned).items():
                for number, (needs, answers) in enumerate(learned_text.clauses(instrument, rule)):
                    document.paragraph(needs, lead="" if number else f"{name}.")
                    document.bullets(answers)
            listing = learned_text.accuracy_listing(instrument, learned)
    document.table(listing.sheet, numbers=listing.numbers)


def _profile_listing(instrument: Instrument, gallery: Gallery) -> learned_text.Listing:
    rows = [
        [
            str(number),
            " · ".join(learned_text.trait_lines(instrument, gallery, profile)),
            f"{profile.size:,}",
            percent(profile.rate.value, 0),
            learned_text.rate_interval(profile),
        ]
        for number, profile in enumerate(gallery.profiles, 1)
    ]
    columns = ["Profile", "What sets it apart", "Clients", "Did well", "95% interval"]
    return learned_text.Listing(Sheet("Typical profiles", columns, rows), range(2, 5))
