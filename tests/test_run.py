"""run.py, before it has installed anything."""

import sys

import pytest

import run


@pytest.mark.parametrize(
    ("python", "system", "machine", "version", "said"),
    [
        ((3, 11), "win32", "AMD64", "", ""),
        ((3, 10), "win32", "AMD64", "", "3.11 to 3.14"),
        ((3, 15), "win32", "AMD64", "", "3.11 to 3.14"),
        ((3, 14), "darwin", "arm64", "14.0", ""),
        ((3, 12), "darwin", "arm64", "13.6.1", "macOS 14"),
        ((3, 12), "darwin", "x86_64", "15.1", "Apple silicon"),
        ((3, 12), "linux", "x86_64", "2.36", ""),
        ((3, 12), "linux", "x86_64", "2.31", "glibc 2.34"),
    ],
)
def test_it_says_at_once_where_it_cannot_install(monkeypatch, python, system, machine, version, said):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", python)
        patch.setattr(sys, "platform", system)
        patch.setattr(run.platform, "machine", lambda: machine)
        patch.setattr(run.platform, "mac_ver", lambda: (version,))
        patch.setattr(run.platform, "libc_ver", lambda: ("glibc", version))
        reason = run.unsupported()
    assert said in reason
    assert bool(reason) == bool(said)


@pytest.mark.parametrize(("finished", "starts"), [(False, True), (True, False), (True, True)])
def test_only_an_environment_that_works_is_used_again(monkeypatch, tmp_path, finished, starts):
    (python := tmp_path / "python").touch()
    if finished:
        (tmp_path / "installed-earlier").touch()
    commands = []

    def call(command, **_):
        commands.append(command)
        return int("-c" in command and not starts)

    monkeypatch.setattr(run, "VENV", tmp_path)
    monkeypatch.setattr(run, "PYTHON", python)
    monkeypatch.setattr(run.subprocess, "call", call)
    run.install("")
    assert any("--clear" in command for command in commands) == (not (finished and starts))
