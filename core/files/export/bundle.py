"""A cohort's rows as a FHIR R4 Bundle, written entry by entry."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import msgspec

from core.files import fhir
from core.files.fhir import Json
from core.files.parts import Part, Target
from core.instruments.instrument import Instrument, Item
from core.records.cohort import Assessments
from core.saving import streamed_into

_Cells = Mapping[Target, str]
# FHIR has a place of its own for the other parts. These travel as further items.
_AS_ITEMS = {Part.UNTIL: "date", Part.SAME_DAY: "string"} | {
    part: "integer" if part is Part.AGE else "string"
    for part in Part
    if part.table is Assessments and part not in (Part.ASSESSMENT_DATE, Part.ASSESSOR)
}


class ShownCalls(NamedTuple):
    """What the clinician saw on signing."""

    rule: bool
    call: bool | None
    positive: int | None
    voters: int | None


def write_bundle(
    instrument: Instrument,
    names: Mapping[Target, str],
    rows: Iterable[tuple[_Cells, ShownCalls | None]],
    file: Path,
) -> None:
    """`names` are the columns that the rows have. A client's rows come together."""
    meta = _without_gaps(
        security=[fhir.TEST_DATA] if Part.SYNTHETIC in names else None,
        tag=[fhir.AS_WRITTEN] if Part.AS_WRITTEN in names else None,
    )
    start = _without_gaps(resourceType="Bundle", meta=meta, type="collection", entry=[None])
    with streamed_into(file) as out:
        gap = msgspec.json.encode(start).removesuffix(b"null]}") + b"\n"
        for resource in _resources(instrument, names, rows):
            if Part.SYNTHETIC in names:
                resource["meta"] = {"security": [fhir.TEST_DATA]}
            out.write(gap + msgspec.json.encode({"fullUrl": _url(resource), "resource": resource}))
            gap = b",\n"
        out.write(b"\n]}\n")


def _resources(
    instrument: Instrument, names: Mapping[Target, str], rows: Iterable[tuple[_Cells, ShownCalls | None]]
) -> Iterator[Json]:
    extras = [part for part in _AS_ITEMS if part in names]
    questions = [
        *map(_question, instrument.items),
        *({"linkId": names[p], "type": _AS_ITEMS[p]} for p in extras),
    ]
    form = _resource(
        "Questionnaire", title=instrument.title, status="active", subjectType=["Patient"], item=questions
    )
    form["url"] = _url(form)
    yield form
    client = None
    for cells, signed in rows:
        answers = [_answer(item, cells[item.id]) for item in instrument.items if cells[item.id]]
        if cells[Part.CLIENT_ID] != client:
            client = cells[Part.CLIENT_ID]
            patient = _patient(cells, region="" if answers else cells[Part.REGION])
            subject = {"reference": _url(patient)}
            yield patient
        if answers:
            answers += [_extra(names[part], part, cells[part]) for part in extras if cells[part]]
            response = _resource(
                "QuestionnaireResponse",
                questionnaire=form["url"],
                status="completed",
                subject=subject,
                authored=cells[Part.ASSESSMENT_DATE],
                author=_without_gaps(display=cells.get(Part.ASSESSOR)),
                item=answers,
            )
            yield response
            if signed:
                yield _risk(instrument, response, signed)
        if cells[Part.DISPOSITION]:
            yield _encounter(cells, subject)


def _question(item: Item) -> Json:
    options = [{"valueCoding": _without_gaps(code=code, display=label)} for code, label in item.codes.items()]
    return _without_gaps(
        linkId=item.id, text=item.label, type="choice" if options else "decimal", answerOption=options
    )


def _answer(item: Item, code: str) -> Json:
    if item.range:
        return {"linkId": item.id, "answer": [{"valueDecimal": float(code)}]}
    coding = _without_gaps(code=code, display=item.codes.get(code))
    return {"linkId": item.id, "answer": [{"valueCoding": coding}]}


def _extra(link: str, part: Part, text: str) -> Json:
    kind = _AS_ITEMS[part]
    return {"linkId": link, "answer": [{f"value{kind.title()}": int(text) if kind == "integer" else text}]}


def _patient(cells: _Cells, region: str) -> Json:
    name, sex = cells.get(Part.NAME), cells[Part.SEX]
    own_code = {"extension": [{"url": fhir.ORIGINAL_TEXT, "valueString": sex}]}
    return _resource(
        "Patient",
        identifier=[{"use": "usual", "value": cells[Part.CLIENT_ID]}],
        name=name and [{"text": name}],
        gender=sex and fhir.GENDERS.get(sex, "unknown"),
        _gender=own_code if sex and sex not in fhir.GENDERS else None,
        birthDate=cells.get(Part.BIRTH_DATE),
        managingOrganization=_without_gaps(display=region),
    )


def _encounter(cells: _Cells, subject: Json) -> Json:
    code = next(code for ours, code in fhir.DISPOSITION_CODES.items() if ours == cells[Part.DISPOSITION])
    number = cells.get(Part.SAME_DAY)
    return _resource(
        "Encounter",
        identifier=number and [{"system": fhir.AS_WRITTEN["system"], "value": number}],
        status="finished",
        **{"class": fhir.HOME_CARE},
        subject=subject,
        period={"end": cells[Part.DISCHARGE_DATE]},
        hospitalization={
            "dischargeDisposition": {"coding": [{"system": fhir.DISPOSITION_SYSTEM, "code": code}]}
        },
    )


def _risk(instrument: Instrument, response: Json, signed: ShownCalls) -> Json:
    """The similar clients' estimate, if there was one, and then the rule's call."""

    def prediction(basis: str, call: bool | None, percent: float | None = None) -> Json:
        said = None if call is None else {"text": "positive" if call else "negative"}
        outcome = {"text": instrument.outcome.label}
        return _without_gaps(
            outcome=outcome, probabilityDecimal=percent, qualitativeRisk=said, rationale=basis
        )

    predictions = [prediction(instrument.protocol.title, signed.rule)]
    if signed.voters and signed.positive is not None:
        basis = f"{signed.positive} of {signed.voters} similar clients"
        # FHIR's probability is a percentage.
        predictions.insert(0, prediction(basis, signed.call, round(100 * signed.positive / signed.voters, 6)))
    return _resource(
        "RiskAssessment",
        status="final",
        subject=response["subject"],
        occurrenceDateTime=response.get("authored"),
        basis=[{"reference": _url(response)}],
        prediction=predictions,
    )


def _resource(kind: str, **elements: Any) -> Json:
    """Under a new id, which links it to nothing outside this Bundle."""
    return _without_gaps(resourceType=kind, id=str(uuid4()), **elements)


def _url(resource: Json) -> str:
    return f"urn:uuid:{resource['id']}"


def _without_gaps(**elements: Any) -> Json:
    """FHIR allows nothing empty."""
    return {name: value for name, value in elements.items() if value not in (None, "", [], {})}
