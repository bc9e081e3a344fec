"""Notices an upgrade under a running Salt, so that the Python of one version never talks to the engine of another."""

from __future__ import annotations

import importlib
import os
import sys
import types

from . import pool
from .errors import PillarclassError
from .process import ENGINE

_PACKAGE = __name__.partition(".")[0]
_THIS_MODULE = sys.modules[__name__]
_BUNDLE = os.path.join(os.path.dirname(ENGINE), "pillarclass.cjs")


def _stamp() -> object:
    """npm and pip both replace every file. A plain copy may write either of these two last."""
    try:
        engine, python = os.stat(_BUNDLE), os.stat(__file__)
    except OSError:
        return None
    return engine.st_ino, engine.st_mtime_ns, python.st_ino, python.st_mtime_ns


_LOADED = _stamp()


def successor() -> types.ModuleType | None:
    """The `host` module of the version that has replaced this one, if any has."""
    stamp = _stamp()
    if stamp is None:
        raise PillarclassError("pillarclass is being upgraded, or was removed: try again, or restart Salt")
    if stamp == _LOADED:
        return None
    pool.retire()
    # Another thread may have brought the new version in already.
    if sys.modules.get(__name__) is _THIS_MODULE:
        for name in [name for name in list(sys.modules) if name.startswith(f"{_PACKAGE}.")]:
            del sys.modules[name]
            vars(sys.modules[_PACKAGE]).pop(name.partition(".")[2], None)
        importlib.invalidate_caches()
    return importlib.import_module(f"{_PACKAGE}.host")


def require_unchanged() -> None:
    """The engine loads parts of itself when it first needs them, and these may have been of the new version."""
    if _stamp() != _LOADED:
        raise PillarclassError("pillarclass was upgraded during this request: try again")
