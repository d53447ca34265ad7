import subprocess
import sys

# Each object that the window destroys takes one of Qt's locks, and then asks for the interpreter.
BESIDE_A_BUSY_WINDOW = """
import sys
from pathlib import Path
from PySide6.QtCore import QCoreApplication, QObject, QTimer
from app.gui.widgets.jobs import Job, any_running, task
from app.reports.document import Document, ensure_application

ensure_application()
sys.setswitchinterval(0.0001)
document = Document("Long", "", synthetic=True)
document.bullets(["A line"] * 1000)
Job(view := QObject()).start(task(document.save_pdf, Path(sys.argv[1])), bool)
while any_running():
    receivers, senders = ([QTimer() for _ in range(10)] for _ in range(2))
    for sender, receiver in zip(senders, receivers):
        sender.timeout.connect(receiver.stop)
    del receivers, receiver
    QCoreApplication.processEvents()
"""


def test_a_report_is_laid_out_while_the_window_destroys_objects(tmp_path):
    subprocess.run(
        [sys.executable, "-c", BESIDE_A_BUSY_WINDOW, tmp_path / "long.pdf"], check=True, timeout=60
    )
    assert (tmp_path / "long.pdf").read_bytes().startswith(b"%PDF")
