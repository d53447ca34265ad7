"""A FHIR R4 Bundle as a table: a row for each response or discharge, and a column for each linkId.

Each questionnaire is a sheet, since two of them may use one linkId for different questions.
"""

import codecs
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

import msgspec

from core.errors import UserError
from core.files import fhir
from core.files.headings import Headings
from core.files.parts import Part
from core.files.tables.sources import BATCH, Row, Source, Traits, cell_text
from core.progress import Progress

Json = dict[str, Any]
_Cells = dict[str, str]  # by heading
# An entry's number, and its subject and own cells packed as one: millions of objects would be slow to free.
_Record = tuple[int, bytes]
_DISPOSITIONS = {code: ours for ours, code in fhir.DISPOSITION_CODES.items()}
_FINISHED = ("completed", "amended")
_SEXES = {gender: sex for sex, gender in fhir.GENDERS.items()} | {"unknown": ""}
_unpack = msgspec.json.Decoder(tuple[Json, _Cells]).decode


class _Entry:
    """All that is kept of one. Each is read as it is decoded, which also lets the window's thread in."""


class _Bundle(msgspec.Struct, rename="camel"):
    resource_type: str = ""
    meta: Json = {}
    entry: list[_Entry] = []


@dataclass
class _Sheet:
    records: list[_Record] = field(default_factory=list)
    titles: dict[str, str] = field(default_factory=dict)  # of every linkId
    labels: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    scores: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))


def read_bundle(name: str, content: bytes, headings: Headings, progress: Progress) -> list[Source]:
    text = memoryview(content)[len(codecs.BOM_UTF8) * content.startswith(codecs.BOM_UTF8) :]
    reader, numbers, done = _Reader(headings), count(1), _Entry()

    def read_entry(_: type, entry: Json) -> _Entry:
        progress(0)
        try:
            reader.add(next(numbers), entry.get("resource", {}), entry.get("fullUrl", ""))
        except TypeError:  # the library would take it for a fault in the JSON
            raise KeyError from None
        return done

    try:
        bundle = msgspec.json.decode(text, type=_Bundle, dec_hook=read_entry)
        if bundle.resource_type != "Bundle":
            reader = _Reader(headings)
            reader.add(1, msgspec.json.decode(text), "")
        sources = reader.sources(bundle.meta)
    except ValueError as error:
        raise UserError(f"{name} is not a FHIR Bundle in JSON and UTF-8: {error}.") from None
    except (AttributeError, KeyError, TypeError, RecursionError):
        raise UserError(f"{name} has a resource that is not laid out as FHIR R4 requires.") from None
    if not sources:
        raise UserError(f"{name} holds no FHIR Patient, and no completed QuestionnaireResponse.")
    return sources


class _Reader:
    def __init__(self, headings: Headings) -> None:
        self._names = headings.names
        self._patients: dict[str, _Cells] = {}  # by each way of referring to them
        self._sheets: dict[str, _Sheet] = defaultdict(_Sheet)
        self._questions: dict[str, dict[str, str]] = {}  # titles, by questionnaire
        self._everyone: list[tuple[int, _Cells]] = []
        self._discharges: list[_Record] = []
        self._unfinished = 0

    def add(self, number: int, resource: Json, url: str) -> None:
        kind, subject = resource.get("resourceType"), resource.get("subject", {})
        for inner in resource.get("contained", ()):
            if f"#{inner.get('id')}" == subject.get("reference"):
                self.add(number, inner, inside := f"#{number}")
                subject = {"reference": inside}
        if kind == "Patient":
            self._add_patient(number, resource, url)
        elif kind == "Questionnaire":
            titles = {
                item["linkId"]: item.get("text", "")
                for item in _items(resource)
                if item["type"] not in ("group", "display")
            }
            self._questions |= dict.fromkeys(
                (resource.get("url", url), f"Questionnaire/{resource.get('id')}"), titles
            )
        elif kind == "QuestionnaireResponse" and resource.get("status", "completed") in _FINISHED:
            self._add_response(number, resource, subject)
        elif kind == "QuestionnaireResponse":
            self._unfinished += 1
        elif kind == "Encounter" and resource.get("status") == "finished":
            self._add_encounter(number, resource, subject)

    def sources(self, meta: Json) -> list[Source]:
        flags = {Part.SYNTHETIC: fhir.TEST_DATA, Part.AS_WRITTEN: fhir.AS_WRITTEN}
        common = {self._names[part]: "yes" for part, tag in flags.items() if _tagged(meta, tag)}
        unanswered = _Sheet(titles=next(iter(self._questions.values()), {}))
        sheets = self._sheets or ({"": unanswered} if self._everyone or self._discharges else {})
        return [self._source(name, sheet, common) for name, sheet in sheets.items()]

    def _source(self, name: str, sheet: _Sheet, common: _Cells) -> Source:
        records = [(n, self._patient(_unpack(own)[0]), own) for n, own in sheet.records + self._discharges]
        seen = {id(patient) for _, patient, _ in records}
        _, nothing = _record(0, {}, {})
        records += [(n, patient, nothing) for n, patient in self._everyone if id(patient) not in seen]
        records.sort(key=lambda record: record[0])
        titles = self._questions.get(name, {}) | {
            link: title for link, title in sheet.titles.items() if title
        }
        given = {heading: None for _, patient, own in records for heading in (*patient, *_unpack(own)[1])}
        header = list(dict.fromkeys([self._names[Part.CLIENT_ID], *given, *titles, *sheet.titles, *common]))
        labels, scores = (
            {place: found[link] for place, link in enumerate(header) if link in found}
            for found in (sheet.labels, sheet.scores)
        )
        return Source(
            partial(_rows, header, records, common),
            Traits(labels, scores, sparse=True, unfinished=self._unfinished),
            sheet=name or ("(no questionnaire)" if len(self._sheets) > 1 else ""),
            numbers=[number for number, _, _ in records],
            titles={place: titles[link] for place, link in enumerate(header) if titles.get(link)},
        )

    def _add_patient(self, number: int, patient: Json, url: str) -> None:
        # The clinic's own number for them, rather than a health card's or the server's.
        ids = sorted(
            (each for each in patient.get("identifier", ()) if "value" in each and each.get("use") != "old"),
            key=lambda each: ("MR" not in _codes(each.get("type", {})), each.get("use") != "usual"),
        )
        names = sorted(patient.get("name", ()), key=lambda name: name.get("use", "official") != "official")
        name = names[0] if names else {}
        gender = patient.get("gender", "")
        cells = self._cells(
            {
                Part.CLIENT_ID: ids[0]["value"] if ids else patient.get("id") or url.rpartition(":")[2],
                Part.NAME: name.get("text")
                or " ".join([*name.get("given", ()), name.get("family", "")]).strip(),
                Part.BIRTH_DATE: patient.get("birthDate"),
                Part.SEX: _extension(patient.get("_gender", {}), fhir.ORIGINAL_TEXT)
                or _SEXES.get(gender, gender),
                Part.REGION: patient.get("managingOrganization", {}).get("display"),
                Part.SYNTHETIC: _tagged(patient.get("meta", {}), fhir.TEST_DATA) and "yes",
            }
        )
        keys = [url, f"Patient/{patient.get('id')}", *(f"={each['value']}" for each in ids)]
        self._patients |= dict.fromkeys(filter(None, keys), cells)
        self._everyone.append((number, cells))
        if died := patient.get("deceasedDateTime"):
            death = self._cells({Part.DISCHARGE_DATE: died, Part.DISPOSITION: "died"})
            self._discharges.append(_record(number, {"reference": url or keys[1]}, death))

    def _add_response(self, number: int, response: Json, subject: Json) -> None:
        sheet = self._sheets[response.get("questionnaire", "").partition("|")[0]]
        cells: _Cells = {}
        for item in _items(response):
            link = item["linkId"]
            if "answer" in item or "item" not in item:
                sheet.titles[link] = item.get("text") or sheet.titles.get(link, "")
            for answer in item.get("answer", ()):
                value = _value(answer)
                if isinstance(value, dict):
                    if "code" in value and "display" in value:
                        sheet.labels[link][value["code"]] = value["display"]
                    if score := _extension(value, fhir.ORDINAL_VALUE) or _extension(
                        answer, fhir.ORDINAL_VALUE
                    ):
                        sheet.scores[link][value.get("code", "")] = score
                    value = next((value[key] for key in ("value", "code", "display") if key in value), "")
                # Several answers where one is wanted make a wrong value, rather than one being picked.
                cells[link] = f"{cells[link]}; {cell_text(value)}" if link in cells else cell_text(value)
        facts = {
            Part.ASSESSMENT_DATE: response.get("authored"),
            Part.ASSESSOR: response.get("author", {}).get("display"),
        }
        sheet.records.append(_record(number, subject, self._cells(facts) | cells))

    def _add_encounter(self, number: int, encounter: Json, subject: Json) -> None:
        """Only the end of home care is a discharge. To come home from a hospital is not."""
        codes = _codes(encounter.get("hospitalization", {}).get("dischargeDisposition", {}))
        if codes and encounter.get("class", {}).get("code") == fhir.HOME_CARE["code"]:
            how = next((_DISPOSITIONS[code] for code in codes if code in _DISPOSITIONS), codes[0])
            facts = {
                Part.DISCHARGE_DATE: encounter.get("period", {}).get("end"),
                Part.DISPOSITION: how,
                Part.SAME_DAY: next(
                    (
                        i["value"]
                        for i in encounter.get("identifier", ())
                        if i.get("system") == fhir.AS_WRITTEN["system"]
                    ),
                    "",
                ),
            }
            self._discharges.append(_record(number, subject, self._cells(facts)))

    def _patient(self, subject: Json) -> _Cells:
        """Of one who is not in the Bundle, what the reference itself says."""
        url, number = (
            subject.get("reference", "").partition("/_history/")[0],
            subject.get("identifier", {}).get("value"),
        )
        for key in (url, "/".join(url.split("/")[-2:]), f"={number}"):
            if key in self._patients:
                return self._patients[key]
        return self._cells(
            {
                Part.CLIENT_ID: number or url.replace(":", "/").rpartition("/")[2],
                Part.NAME: subject.get("display"),
            }
        )

    def _cells(self, facts: dict[Part, Any]) -> _Cells:
        return {self._names[part]: cell_text(value) for part, value in facts.items() if value}


def _record(number: int, subject: Json, cells: _Cells) -> _Record:
    return number, msgspec.json.encode((subject, cells))


def _rows(
    header: Row, records: list[tuple[int, _Cells, bytes]], common: _Cells, progress: Progress
) -> Iterator[Row]:
    yield header
    for done, (_, patient, own) in enumerate(records):
        if done % BATCH == 0:
            progress(done / len(records))
        cells = patient | _unpack(own)[1] | common
        yield [cells.get(heading, "") for heading in header]


def _items(parent: Json) -> Iterator[Json]:
    """At any depth. Items nest in groups, and in answers."""
    for item in parent.get("item", ()):
        yield item
        for holder in (item, *item.get("answer", ())):
            if "item" in holder:
                yield from _items(holder)


def _codes(concept: Json) -> list[str]:
    return [coding["code"] for coding in concept.get("coding", ()) if "code" in coding]


def _value(element: Json) -> Any:
    """Whatever its type, which FHIR puts in its name."""
    return next((value for name, value in element.items() if name.startswith("value")), "")


def _extension(element: Json, url: str) -> str:
    return next((cell_text(_value(each)) for each in element.get("extension", ()) if each["url"] == url), "")


def _tagged(meta: Json, tag: Json) -> bool:
    return any(each.get("code") == tag["code"] for each in (*meta.get("security", ()), *meta.get("tag", ())))
