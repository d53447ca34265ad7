"""The licences of all that the bundle holds."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

_TEXTS = Path(__file__).parent / "texts"
_NOTICES = (
    "Qt and PySide6 are used under the GNU LGPL, version 3. They are unmodified shared libraries under\n"
    "_internal/PySide6, which you may replace. Their source code is available from The Qt Company.\n"
    "\nsqlcipher3 has SQLCipher (BSD-3-Clause, copyright Zetetic LLC) and OpenSSL (Apache-2.0) built in.\n"
    "psycopg-binary has libpq (PostgreSQL) and OpenSSL built in.\n"
)


def write_licences(bundle: Path) -> None:
    folder = bundle / "licences"
    folder.mkdir()
    index = ["Third-party software in RehabLens", "", _NOTICES, f"Python {sys.version.split()[0]}: PSF-2.0"]
    python = [Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)]
    _copy([text for place in python for text in place.glob("LICENSE*.txt")], folder / "Python")
    # Their wheels lack these texts.
    _copy([_TEXTS / "LGPL-3.txt", _TEXTS / "GPL-3.txt"], folder / "Qt")
    _copy([_TEXTS / "SQLCipher.txt"], folder / "SQLCipher")
    _copy([_TEXTS / "Apache-2.0.txt"], folder / "OpenSSL")
    _copy([_TEXTS / "PostgreSQL.txt"], folder / "PostgreSQL")

    for name in sorted(_needed("rehablens", "postgresql") - {"rehablens"} | {"pyinstaller"}):
        package = metadata.distribution(name)
        about = package.metadata
        terms = about.get("License-Expression") or (about.get("License") or "see its files").splitlines()[0]
        index.append(f"{package.name} {package.version}: {terms}")
        texts = [
            f for f in package.files or () if re.match(r"LICEN[CS]E|COPYING|NOTICE", f.name, re.IGNORECASE)
        ]
        _copy([Path(str(file.locate())) for file in texts], folder / package.name)

    for name, files in sorted((_debian_licences(bundle) | _conda_licences(bundle)).items()):
        index.append(f"{name}: see its files")
        _copy(files, folder / name)
    (folder / "README.txt").write_text("\n".join(index) + "\n", encoding="utf-8")


def _needed(name: str, *extras: str) -> set[str]:
    """The distribution and all that it needs to run."""
    names = {name.lower().replace("_", "-")}
    for need in map(Requirement, metadata.requires(name) or ()):
        if need.marker is None or any(need.marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            names |= _needed(need.name, *need.extras)
    return names


def _debian_licences(bundle: Path) -> dict[str, list[Path]]:
    """Of the system's packages whose libraries were copied in."""
    if not shutil.which("dpkg-query"):
        return {}
    libraries = [
        f"*/{path.name}" for path in (bundle / "_internal").glob("lib*.so*") if not path.is_symlink()
    ]
    owners = subprocess.run(["dpkg-query", "--search", *libraries], capture_output=True, text=True).stdout
    names = {line.split(":")[0] for line in owners.splitlines()}
    return {name: [Path("/usr/share/doc", name, "copyright")] for name in names}


def _conda_licences(bundle: Path) -> dict[str, list[Path]]:
    """Likewise for conda's Python, whose own licence leaves out the libraries that it comes with."""
    libraries = {path.name.lower() for path in (bundle / "_internal").glob("*.dll")}
    packages = (json.loads(file.read_bytes()) for file in Path(sys.base_prefix, "conda-meta").glob("*.json"))
    return {
        f"conda-{package['name']}": [
            text
            for text in Path(package["extracted_package_dir"], "info", "licenses").glob("*")
            if text.suffix.lower() not in (".docx", ".rtf")
        ]
        for package in packages
        if libraries & {Path(file).name.lower() for file in package["files"]}
    }


def _copy(files: Sequence[Path], stem: Path) -> None:
    """Into one file, since a package may hold many of the same name."""
    texts = [file.read_bytes() for file in files if file.is_file()]
    if texts:
        stem.with_name(f"{stem.name}.txt").write_bytes(b"\n\n".join(texts))
