"""Carries one request to an engine, and answers what its templates ask on the way."""

from __future__ import annotations

import logging
import math
import threading
import time
from collections.abc import Callable, Mapping
from typing import Protocol, cast

from . import pool, wire
from .errors import PillarclassError
from .process import DeadlineError, EngineGoneError, EngineProcess

log = logging.getLogger(__name__)


class Function(Protocol):
    def __call__(self, *args: object, **kwargs: object) -> object: ...


Options = Mapping[str, object]
Functions = Mapping[str, Function]

_DEFAULT_TIMEOUT = 30
_MAX_NESTED = 3
_thread = threading.local()


def node_of(opts: Options) -> str:
    return str(opts.get("pillarclass_node", "node"))


def _timeout_of(opts: Options) -> float:
    timeout = opts.get("pillarclass_timeout", _DEFAULT_TIMEOUT)
    if isinstance(timeout, bool) or not isinstance(timeout, (int, float)) or not 0 < timeout < math.inf:
        raise PillarclassError("pillarclass_timeout must be a number of seconds above 0")
    return timeout


class Request:
    """`inputs` are what templates may read: only the keys that they do read cross the pipe."""

    def __init__(self, opts: Options, inputs: Mapping[str, Options], functions: Callable[[], Functions]) -> None:
        self._node = node_of(opts)
        self._timeout = _timeout_of(opts)
        self._deadline = time.monotonic() + self._timeout
        self._inputs = inputs
        self._functions = functions
        self._called_salt = False

    def send(self, message: Mapping[str, object]) -> object:
        # A template that calls pillar.items would start engines without end.
        depth = getattr(_thread, "depth", 0)
        if depth >= _MAX_NESTED:
            raise PillarclassError("a template calls a Salt function that compiles the pillar again, without end")
        _thread.depth = depth + 1
        try:
            reply = self._reply_to(wire.encode(message))
        finally:
            _thread.depth = depth
        for warning in cast("list[str]", reply["warnings"]):
            log.warning("pillarclass: %s", warning)
        if "trace" in reply:
            log.error("pillarclass: %s", reply["trace"])
        if "error" in reply:
            raise PillarclassError(reply["error"])
        return reply["result"]

    def _reply_to(self, line: bytes) -> dict[str, object]:
        idle = pool.take_idle(self._node)
        engine = idle or pool.start(self._node)
        try:
            reply = self._converse(engine, line)
        except EngineGoneError:
            cause = engine.cause_of_death()
            pool.discard(engine)
            # It may have died while idle. Asking again is safe until a Salt function has run.
            if idle and not self._called_salt:
                return self._reply_to(line)
            raise PillarclassError(f"the engine ended before it answered ({cause}); see Salt's log") from None
        except DeadlineError:
            pool.discard(engine)
            raise PillarclassError(f"no answer within {self._timeout:g} s (pillarclass_timeout)") from None
        except BaseException:
            pool.discard(engine)
            raise
        pool.give_back(engine)
        return reply

    def _converse(self, engine: EngineProcess, line: bytes) -> dict[str, object]:
        while True:
            message = wire.decode(engine.exchange(line, self._deadline))
            if "read" in message:
                line = wire.encode(self._read(message))
            elif "call" in message:
                line = wire.encode(self._call(message))
            else:
                return message

    def _read(self, question: Options) -> Options:
        source = self._inputs[cast("str", question["read"])]
        if "key" not in question:
            return {"value": wire.pack(source)}
        key = cast("str", question["key"])
        return {"value": wire.pack(source[key])} if key in source else {}

    def _call(self, question: Options) -> Options:
        self._called_salt = True
        name = cast("str", question["call"])
        try:
            function = self._functions()[name]
        except KeyError:
            log.error("pillarclass: a template calls %s, and Salt has no such function", name)
            return {"error": "no such function"}
        try:
            value = function(*cast("list[object]", question["args"]), **cast("Options", question["kwargs"]))
            return {"value": wire.pack(value)}
        except Exception as error:
            # Its text may hold values, so that goes to the log alone.
            log.exception("pillarclass: %s failed in a template", name)
            return {"error": type(error).__name__}
