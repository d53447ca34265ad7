"""The screens, in the order of the side bar."""

from collections.abc import Callable
from enum import Enum

from PySide6.QtWidgets import QWidget

from app.gui.screens.assessment.screen import AssessmentScreen
from app.gui.screens.caseload.screen import CaseloadScreen
from app.gui.workspace import Workspace

Builder = Callable[[Workspace], QWidget]


# These three are imported when first wanted, so that the launch does not wait for them.
def _calculator() -> Builder:
    from app.gui.screens.calculator.screen import CalculatorScreen

    return CalculatorScreen


def _evaluation() -> Builder:
    from app.gui.screens.evaluation.screen import EvaluationScreen

    return EvaluationScreen


def _clinic() -> Builder:
    from app.gui.screens.clinic.screen import ClinicScreen

    return ClinicScreen


class Screen(Enum):
    CLIENTS = "Caseload", "clients", "clinician", lambda: CaseloadScreen
    ASSESSMENT = "Assessment", "assessment", "clinician", lambda: AssessmentScreen
    CALCULATOR = "Calculator", "calculator", "calculator", _calculator
    EVALUATION = "Evaluation", "evaluation", "supervisor", _evaluation
    CLINIC = "Clinic", "clinic", None, _clinic

    def __init__(self, caption: str, icon: str, help_page: str | None, load: Callable[[], Builder]) -> None:
        """Without a `help_page`, the screen names one for each of its tabs."""
        self.caption, self.icon, self.help_page, self.load = caption, icon, help_page, load
