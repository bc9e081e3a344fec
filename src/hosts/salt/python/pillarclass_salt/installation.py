"""Notices an upgrade under a running Salt, so that the Python of one version never talks to the engine of another."""

from __future__ import annotations

import os

from .errors import PillarclassError
from .process import ENGINE

_BUNDLE = os.path.join(os.path.dirname(ENGINE), "pillarclass.cjs")


def _stamp() -> object:
    """npm and pip both replace every file. A plain copy may write either of these two last."""
    try:
        engine, python = os.stat(_BUNDLE), os.stat(__file__)
    except OSError:
        return None
    return engine.st_ino, engine.st_mtime_ns, python.st_ino, python.st_mtime_ns


_LOADED = _stamp()


def require_unchanged() -> None:
    """A request checks this when it ends too, since the engine loads parts of itself only when it needs them."""
    if _LOADED is None or _stamp() != _LOADED:
        raise PillarclassError("pillarclass was upgraded or removed while Salt was running: restart Salt")
