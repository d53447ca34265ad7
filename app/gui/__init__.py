"""The window."""

import builtins
from importlib import import_module

# PySide hooks `import`, to search the source of every later module for `from __feature__ import`.
# We use none, and the search would take a tenth of the launch.
_unhooked = builtins.__import__
import_module("PySide6.QtCore")
builtins.__import__ = _unhooked
