"""The cards above a client's timeline. A new one is one more entry of PANELS."""

from app.gui.screens.clients.events import Events
from app.gui.screens.clients.trends import estimate_chart, score_chart
from app.gui.widgets.basics import Card
from app.gui.widgets.chart_view import ChartView
from app.gui.workspace import Workspace
from app.text.prediction.result import estimate_heading
from db.records.timeline import Timeline


class Panel(Card):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(" ")
        self.workspace = workspace

    def show_client(self, timeline: Timeline, events: Events) -> None:
        """Fill it in, or hide it if it has nothing to do with this client."""
        raise NotImplementedError


class _ChartPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.view = ChartView(height=120)
        self.body.addWidget(self.view)


class ScorePanel(_ChartPanel):
    def show_client(self, timeline: Timeline, events: Events) -> None:
        scale = self.workspace.clinic.instrument.scale
        self.setVisible(scale is not None)
        if scale:
            self.heading.setText(f"{scale.label} ({scale.better} is better)")
            self.view.show_chart(
                score_chart(self.workspace.clinic.instrument, timeline, events.votes), "No score yet."
            )


class EstimatePanel(_ChartPanel):
    def show_client(self, timeline: Timeline, events: Events) -> None:
        instrument = self.workspace.clinic.instrument
        self.heading.setText(estimate_heading(instrument))
        self.view.show_chart(estimate_chart(instrument, events.votes), "No estimate yet.")


PANELS: tuple[type[Panel], ...] = (ScorePanel, EstimatePanel)
