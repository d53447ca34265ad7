"""From a key press to the repainted calculator."""

import time

import numpy as np
from PySide6.QtWidgets import QApplication

from app.gui.screens.calculator.screen import CalculatorScreen
from app.gui.widgets.theme import LIGHT, apply_theme
from app.gui.workspace import Workspace
from app.reports.document import ensure_application
from app.text.calculator.examples import starting
from app.text.calculator.scenario import TOPICS
from core.bayes.entries import Entry
from core.bayes.inputs import NamedTest, Rates, texts
from core.instruments.instrument import instrument_text
from db.access.opening import create_demo_clinic
from tests.benchmarks.timing import Result

FRAME = 0.016


def scenarios():
    yield from ((title, starting(topic)) for topic, title in TOPICS.items())
    eight = starting("series")
    rates = (Rates(*texts((f"{70 + 3 * row}.3", f"{91 - 2 * row}.7"))) for row in range(8))
    eight.inputs.tests = [NamedTest(rates=each, result=Entry("positive")) for each in rates]
    yield "Eight tests", eight


def measure(folder):
    ensure_application()
    apply_theme(QApplication.instance(), LIGHT)
    clinic = create_demo_clinic(folder / "clinic", instrument_text(None))
    screen = CalculatorScreen(Workspace(clinic))
    screen.resize(1200, 735)
    screen.show()
    for title, scenario in scenarios():
        screen.show_scenario(scenario)
        inputs, times = screen.page.form.inputs, []
        entry = inputs.states[0].probability if scenario.topic == "decision" else inputs.base_rate
        for percent in range(10, 90):
            start = time.perf_counter()
            screen.page.form.type_in([(entry, str(percent))])
            QApplication.processEvents()
            times.append(time.perf_counter() - start)
        yield Result(
            f"{title}: key press to repaint, 95th percentile", np.percentile(times, 95), at_most=FRAME
        )
    screen.close()
    clinic.close()
