"""Output that cannot be written gets one plain line, never a traceback."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

COMMAND = [sys.executable, "-m", "app", "bayes", "--base-rate=0.25", "--test=0.875,0.9,pos", "--format=csv"]


def test_a_closed_pipe_ends_it_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(COMMAND, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(not Path("/dev/full").exists() or os.name != "posix", reason="it needs /dev/full")
@pytest.mark.parametrize(
    ("where", "said"),
    [
        (">/dev/full", "rehablens: Cannot write the output: No space left on device.\n"),
        (">&-", "rehablens: Cannot write the output: Bad file descriptor.\n"),
        (">/dev/full 2>/dev/full", ""),
    ],
)
def test_output_that_goes_nowhere_is_a_failure(where, said):
    done = subprocess.run(
        ["sh", "-c", f'"$@" {where}', "sh", *COMMAND], capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stderr.endswith(said), "Traceback" in done.stderr) == (1, True, False)
