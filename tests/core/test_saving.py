import os
import time
from pathlib import Path

import pytest

from core.errors import UserError
from core.saving import replacing, save_bytes


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("old")
    with pytest.raises(UserError, match="No space"), replacing(path):
        raise OSError(28, "No space left on device")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a.csv", "old")]


def test_what_a_kill_left_goes_at_the_next_try(tmp_path):
    for name in ("a[1].csv.0123abcd.part", "a[1].csv.mine.part"):
        (tmp_path / name).touch()
    save_bytes(b"", tmp_path / "a[1].csv")
    assert {file.name for file in tmp_path.iterdir()} == {"a[1].csv", "a[1].csv.mine.part"}


def test_a_folder_is_not_replaced(tmp_path):
    with pytest.raises(UserError, match="a folder or a device"):
        save_bytes(b"", tmp_path)


@pytest.mark.parametrize("refusals", [2, 99])
@pytest.mark.parametrize(("step", "mode"), [("open", "rb"), ("open", "rb+"), ("replace", None)])
def test_a_held_file_is_tried_again_and_then_named(tmp_path, monkeypatch, step, mode, refusals):
    (path := tmp_path / "a.xlsx").write_bytes(b"old")
    real, waited = getattr(Path, step), []

    def held(file, *args, **options):
        if len(waited) < refusals and (mode is None or mode in args):
            raise PermissionError(13, "Access is denied")
        return real(file, *args, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, step, held)
        patch.setattr(time, "sleep", waited.append)
        if refusals > 2:
            with pytest.raises(UserError, match=r"a\.xlsx. Another program, such as Excel, has it open"):
                save_bytes(b"new", path)
        else:
            save_bytes(b"new", path)
    assert waited
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old" if refusals > 2 else b"new"]


@pytest.mark.skipif(os.name != "nt", reason="only Windows holds an open file")
def test_on_windows_a_file_that_is_really_open_is_kept(tmp_path):
    path = tmp_path / "a.xlsx"
    path.write_bytes(b"old")
    with path.open("rb"), pytest.raises(UserError, match="has it open"):
        save_bytes(b"new", path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_a_windows_folder_that_refuses_writing_is_tried_once(tmp_path, monkeypatch):
    tries = []

    def refuse(path, *args, **options):
        tries.append(path)
        raise PermissionError(13, "Access is denied")

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", refuse)
        with pytest.raises(UserError, match="Access is denied"):
            save_bytes(b"", tmp_path / "a.csv")
    assert len(tries) == 1
