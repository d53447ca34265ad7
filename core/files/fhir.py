"""The names and codes that reading and writing FHIR R4 share."""

from typing import Any

from core.instruments.instrument import Disposition

Json = dict[str, Any]
DISPOSITION_SYSTEM = "http://terminology.hl7.org/CodeSystem/discharge-disposition"
DISPOSITION_CODES: dict[Disposition, str] = {
    "home": "home",
    "long_term_care": "long",
    "died": "exp",
    "hospital": "other-hcf",
    "other": "oth",
}
HOME_CARE = {"system": "http://terminology.hl7.org/CodeSystem/v3-ActCode", "code": "HH"}
TEST_DATA = {"system": "http://terminology.hl7.org/CodeSystem/v3-ActReason", "code": "HTEST"}
GENDERS = {"F": "female", "M": "male", "X": "other"}
# On a Bundle of ours whose rows are to be read exactly as they stand.
AS_WRITTEN = {"system": "urn:rehablens:export", "code": "as-written"}
ORIGINAL_TEXT = "http://hl7.org/fhir/StructureDefinition/originalText"  # of a sex that FHIR has no code for
ORDINAL_VALUE = "http://hl7.org/fhir/StructureDefinition/ordinalValue"
