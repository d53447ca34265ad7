"""A scenario's topic and where it came from, in words."""

from app.text.calculator.figures import figure
from app.text.calculator.findings import Figure, Findings
from app.text.prediction.methods import spelt_out
from core.bayes.inputs import DecisionInputs, Inputs
from core.bayes.scenario import Scenario, Topic
from core.sheets import as_csv, guard

TOPICS: dict[Topic, str] = {
    "single": "One test",
    "series": "Several tests",
    "pair": "Two related tests",
    "cutting": "Cutting scores",
    "betting": "Betting the base rate",
    "decision": "Decision",
}
SYNTHETIC = "Synthetic data: these figures say nothing about real care."


def provenance(scenario: Scenario[Inputs]) -> str:
    """It never claims figures that the user has since changed."""
    if (origin := scenario.measured or scenario.origin) is None:
        return ""
    changed = not scenario.measured and scenario.changed
    said = f"Changed from {origin.source}" if changed else f"From {origin.source}"
    return f"{said} ({spelt})" if (spelt := spelt_out(said)) else said


def implied_costs(scenario: Scenario[Inputs]) -> list[str]:
    """What the disutilities mean, while they only restate the form's threshold."""
    if not scenario.implied or not isinstance(scenario.inputs, DecisionInputs):
        return []
    (_, needless), (miss, _) = scenario.inputs.read().stakeholders[0].choice.matrix
    if not needless or not miss:
        meaning = "The clinic's threshold gives one of the two mistakes no weight at all."
    elif miss == needless:
        meaning = "The clinic's threshold treats a missed referral and a needless one as equally bad."
    elif miss > needless:
        times = figure(miss / needless)
        meaning = (
            f"The clinic's threshold treats a missed referral as {times} times as bad as a needless one."
        )
    else:
        times = figure(needless / miss)
        meaning = (
            f"The clinic's threshold treats a needless referral as {times} times as bad as a missed one."
        )
    return [f"{meaning} Type your own disutilities to weigh them otherwise."]


def as_plain_text(scenario: Scenario[Inputs], findings: Findings) -> str:
    """For the clipboard. Its tables paste into a spreadsheet, where a line of the user's text stays text."""
    head = [f"RehabLens calculator: {TOPICS[scenario.topic]}", provenance(scenario)]
    if scenario.synthetic:
        head.append(SYNTHETIC)
    blocks = [
        "".join(f"{guard(line)}\n" for line in lines if line)
        for lines in (head, findings.given, map(_line, findings.figures), findings.sentences)
    ]
    blocks += [f"{table.title}\n" + as_csv(table.shown(), "\t") for table in findings.tables]
    return "\n".join(blocks)


def _line(each: Figure) -> str:
    return f"{each.label}: {each.text} ({each.detail})" if each.detail else f"{each.label}: {each.text}"
