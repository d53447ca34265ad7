"""What one method learned, as a section of the evaluation report."""

from app.methods import content
from app.reports.document import Document
from core.instrument import Instrument
from core.methods.learned import Coefficients, FoundRule, Gallery, Learned, Weights
from core.numbers import percent
from core.sheets import Sheet


def add_learned(document: Document, instrument: Instrument, learned: Learned | None) -> None:
    """The section has its own heading. Nothing is added for a method that learns nothing."""
    if learned is None:
        return
    title, text = content.introduction(instrument, learned)
    document.heading(title)
    document.paragraph(text)
    match learned:
        case Weights():
            listing = content.weight_listing(instrument, learned)
        case Coefficients():
            listing = content.odds_listing(instrument, learned)
        case Gallery():
            document.paragraph(
                " · ".join(content.usual_lines(instrument, learned)), lead="The usual answers."
            )
            listing = _profile_listing(instrument, learned)
        case FoundRule():
            for rule, name in content.rule_titles(instrument, learned).items():
                for number, (needs, answers) in enumerate(content.clauses(instrument, rule)):
                    document.paragraph(needs, lead="" if number else f"{name}.")
                    document.bullets(answers)
            listing = content.accuracy_listing(instrument, learned)
    document.table(listing.sheet, numbers=listing.numbers)


def _profile_listing(instrument: Instrument, gallery: Gallery) -> content.Listing:
    rows = [
        [
            str(number),
            " · ".join(content.trait_lines(instrument, gallery, profile)),
            f"{profile.size:,}",
            percent(profile.rate.value, 0),
            content.rate_interval(profile),
        ]
        for number, profile in enumerate(gallery.profiles, 1)
    ]
    columns = ["Profile", "What sets it apart", "Clients", "Did well", "95% interval"]
    return content.Listing(Sheet("Typical profiles", columns, rows), range(2, 5))
