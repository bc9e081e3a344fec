"""This process's engines: one, unless threads or nested requests overlap."""

from __future__ import annotations

import os
import threading

from .process import EngineProcess

_MAX_IDLE = 4

_lock = threading.RLock()
_running: set[EngineProcess] = set()
_idle: list[EngineProcess] = []


def take_idle(node: str) -> EngineProcess | None:
    """The engine used last, whose caches are the warmest."""
    with _lock:
        for engine in reversed(_idle):
            if engine.node == node:
                _idle.remove(engine)
                return engine
    return None


def start(node: str) -> EngineProcess:
    # Under the lock, so that no fork copies pipes that are not yet on record.
    with _lock:
        engine = EngineProcess(node)
        _running.add(engine)
    return engine


def give_back(engine: EngineProcess) -> None:
    with _lock:
        _idle.append(engine)
        surplus = _idle.pop(0) if len(_idle) > _MAX_IDLE else None
    if surplus is not None:
        discard(surplus)


def discard(engine: EngineProcess) -> None:
    engine.stop()
    with _lock:
        _running.discard(engine)


def _start_afresh() -> None:
    """A forked child that kept the pipes would mix its requests with its parent's, and keep the engines alive."""
    global _lock
    _lock = threading.RLock()
    for engine in _running:
        engine.disown()
    _running.clear()
    _idle.clear()


def _hold() -> None:
    _lock.acquire()


def _release() -> None:
    _lock.release()


# Windows has no fork. There the module must still load, so that a request can say what is wrong.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_hold, after_in_parent=_release, after_in_child=_start_afresh)
