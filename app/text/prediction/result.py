"""The vote of the similar clients in words, for the form, the client's page and the summary."""

from typing import NamedTuple

from app.text import outcomes
from app.text.instruments.cap import cap_name
from app.text.instruments.items import answers_that_are
from app.text.instruments.names import did_well, is_recovery
from app.text.prediction.variables import trait
from app.text.table import Tone
from core.instruments.answers import score
from core.instruments.instrument import Instrument
from core.numbers import counted, percent
from core.prediction.methods.paper import KNN
from core.prediction.methods.prototypes import PROTOTYPES
from core.prediction.result import Caution, Neighbour, Result, Similar
from core.prediction.votes import USUALLY_ENOUGH
from core.prediction.what_ifs import WhatIf

_TRAITS_IN_A_SENTENCE = 3
AFTER_A_GAIN = "After a gain, with less to regain"
ASSOCIATION = "How the estimate would read with one answer different. It is association, not cause."
NO_NEIGHBOURS_YET = "Past clients appear here, without name or id."
WHAT_IF_NEEDS_ESTIMATE = "It needs an estimate from the reference now in use."
NO_WHAT_IF = "No single answer would change it."


class Verdict(NamedTuple):
    mark: str
    words: str
    tone: Tone

    def __str__(self) -> str:
        return f"{self.mark} {self.words}"


NO_ESTIMATE = Verdict("○", "No estimate", "muted")
RECOVERED = Verdict("●", "Nothing to regain", "good")


def verdict(instrument: Instrument, result: Result) -> Verdict:
    """It says where the estimate lies, and never "likely": the threshold may be far below a half."""
    similar = result.similar
    if similar is None:
        return NO_ESTIMATE
    if similar.call is None:
        return Verdict("○", "Provisional", "muted")
    if similar.call:
        level = similar.share == similar.basis.threshold
        return Verdict("▲", "At the threshold" if level else "Above the threshold", "accent")
    if nothing_to_regain(instrument, result):
        return RECOVERED
    return Verdict("▽", "Below the threshold", "text")


def estimate_cell(instrument: Instrument, result: Result) -> str:
    if result.similar is None or result.similar.call is None:
        return "–"
    found = verdict(instrument, result)
    if nothing_to_regain(instrument, result):  # a bare figure would be read as a chance of improving
        return f"{found.mark} {RECOVERED.words}" if result.similar.call else RECOVERED.words
    return f"{found.mark} {percent(result.similar.share, 0)}"


def estimate_heading(instrument: Instrument) -> str:
    return (
        "Chance of doing well, against the threshold"
        if is_recovery(instrument)
        else "Estimate, against the threshold"
    )


def nothing_to_regain(instrument: Instrument, result: Result) -> bool:
    now = score(instrument, result.answers)
    return now is not None and bool(instrument.at_best(now))


def recovery_note(instrument: Instrument, result: Result, previous: int | None) -> str:
    """Why the estimate of a client who is doing well may be low. Empty for anyone else."""
    scale, now = instrument.scale, score(instrument, result.answers)
    if scale is None or now is None or result.similar is None:
        return ""
    if (at_best := outcomes.nothing_to_regain(instrument, now)) or result.similar.call is not False:
        return at_best
    if previous is not None and instrument.outcome.follow_up and instrument.improved(previous, now):
        return (
            f"The {scale.label} has improved, from {previous} to {now}. The estimate is of further gain,"
            " and a low one is no sign of decline."
        )
    return ""


def vote(instrument: Instrument, similar: Similar) -> str:
    voters = counted(similar.voters, "similar client")
    return (
        f"{similar.positive:,} of {voters} {did_well(instrument)}: {percent(similar.share, places(similar))}"
    )


def interval(similar: Similar) -> str:
    return f"95% interval {percent(similar.interval.low, 0)} to {percent(similar.interval.high, 0)}"


def threshold(similar: Similar) -> str:
    return f"clinic's threshold {percent(similar.basis.threshold, places(similar))}"


def places(similar: Similar) -> int:
    """Enough decimals that the estimate and the threshold read alike only if they are equal."""
    share, cut = similar.share, similar.basis.threshold
    return next((n for n in (0, 1, 2) if percent(share, n) != percent(cut, n) or share == cut), 3)


def answers_left(result: Result) -> str:
    return f"{counted(result.unanswered, 'answer')} left before a call" if result.unanswered else ""


def listing(similar: Similar) -> str:
    """Who is listed, and who else votes."""
    listed, rest = len(similar.nearest), similar.voters - len(similar.nearest)
    if not rest:
        return all_listed(listed)
    others = "tied" if similar.basis.method == KNN.name and similar.basis.k <= listed else "more"
    return f"{similar.voters:,} vote: these {listed} and {rest:,} {others}"


def all_listed(voters: int) -> str:
    return f"All {voters:,} who vote"


def remark(instrument: Instrument, similar: Similar) -> str:
    """How this client's voters were chosen, where that is not plain."""
    if similar.remark or similar.basis.method == KNN.name:
        return similar.remark
    if like := similar.resemblance:
        texts = [trait(instrument, each) for each in like.traits]
        if (more := len(texts) - _TRAITS_IN_A_SENTENCE) > 0:
            texts[_TRAITS_IN_A_SENTENCE:] = [f"and {more} more"]
        described = "; ".join(texts) or "mostly the usual answers"
        return f"Most like profile {like.number} of {like.profiles} ({described})."
    if similar.basis.method == PROTOTYPES.name:
        return "No profile yet, so the nearest past clients vote."
    if similar.voters >= similar.basis.cases - 1:
        return "Nothing answered so far sets past clients apart, so they all vote."
    if similar.age is None:
        return "Nearest by the answers that matter most."
    return "Nearest by age and the answers that matter most."


def cautions(instrument: Instrument, result: Result) -> list[str]:
    if (similar := result.similar) is None:
        return []
    rule, compared = cap_name(instrument, result.cap), result.compared(instrument)[1].bit_count()
    words: dict[Caution, str] = {
        "disagree": f"The two disagree: the {rule} is triggered, but the estimate is below the threshold."
        if result.cap.fires
        else f"The two disagree: the {rule} is not triggered, but the estimate reaches the threshold.",
        "close_call": "A close call: the interval lies on both sides of the threshold.",
        "poor_match": (
            f"A poor match: even the nearest past client differs markedly on {similar.least_differing}"
            f" of {compared} items."
        ),
    }
    return [words[caution] for caution in result.cautions]


def why_no_estimate(result: Result, *, stored: bool = False) -> str:
    """A `stored` result may be read long after the first reference was published."""
    return {
        "unpublished": "No reference had been published yet." if stored else "No reference is published yet.",
        "unanswered": "Answer an item to see the most similar past clients.",
        "too_few": _more_needed(result.cases_needed),
        None: "",
    }[result.no_estimate]


def before_publishing(cases: int) -> str:
    """What a clinic with this many cases, and no reference, still needs for an estimate."""
    if cases < USUALLY_ENOUGH:
        more = counted(USUALLY_ENOUGH - cases, "more past client")
        return f"An estimate needs about {more} with a known outcome. A supervisor can import a history."
    return f"{cases:,} past clients have a known outcome. A supervisor must publish them under Evaluation."


def other_answer(what_if: WhatIf) -> str:
    item, answer = what_if.item, what_if.answer
    return item.meaning(answer) if isinstance(answer, str) else answers_that_are(item, answer)


def change(what_if: WhatIf) -> str:
    return f"{'▲' if what_if.change > 0 else '▼'} {abs(float(what_if.change)) * 100:.1f}"


def in_a_line(what_if: WhatIf) -> str:
    return f"{percent(what_if.positive / what_if.voters, 0)} ({change(what_if)}) if {other_answer(what_if)}"


def _more_needed(count: int) -> str:
    return f"An estimate needs {counted(count, 'more past client')} with a known outcome."


def region_of(neighbour: Neighbour) -> str:
    region = neighbour.region
    return region if isinstance(region, str) else " or ".join([*region, "other"])
