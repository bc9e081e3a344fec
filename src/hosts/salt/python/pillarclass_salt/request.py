"""Carries one request to an engine, and brings its reply back within the deadline."""

from __future__ import annotations

import logging
import os
import threading
import time
from typing import cast

from . import installation, pool, usual_reads, wire
from .errors import PillarclassError
from .minion import Minion
from .pillar_cache import refuse_shared_entry
from .process import DeadlineError, EngineGoneError, EngineProcess, require_recent_node
from .questions import Answerer, listener
from .settings import Options, environment_of, node_of, pillar_options, salt_keydir, slow_of, timeout_of
from .stanza import Stanza, is_decrypted_later

log = logging.getLogger(__name__)

_MAX_NESTED = 3
_SLOW_QUERY = "; a query had Salt compile other minions' pillars, which `pillar_for_queries: false` would spare"
_thread = threading.local()


def send(want: str, opts: Options, stanza: Stanza, minion: Minion) -> object:
    """`opts` are the master's, with the request's environments. `want` is one of those in ../../request.ts."""
    if not hasattr(os, "fork"):
        raise PillarclassError("pillarclass does not run on Windows: have a master on Linux serve this minion")
    installation.require_unchanged()
    refuse_shared_entry(opts, stanza)
    # A template that calls pillar.items would start engines without end.
    depth = getattr(_thread, "depth", 0)
    if depth >= _MAX_NESTED:
        raise PillarclassError("a template calls a Salt function that compiles the pillar again, without end")
    answerer = Answerer(opts, stanza, minion)
    _thread.depth = depth + 1
    try:
        return _Exchange(answerer).result(want)
    finally:
        _thread.depth = depth
        answerer.close()
        installation.require_unchanged()


def pillar_of(opts: Options, stanza: Stanza, grains: Options) -> Options:
    """What one stanza gives a minion, for a caller that Salt has handed no pillar."""
    return cast("Options", send("pillar", opts, stanza, Minion(str(grains["id"]), grains, opts)))


class _Exchange:
    def __init__(self, answerer: Answerer) -> None:
        self._answerer = answerer
        self._node = node_of(answerer.opts)
        self._timeout = timeout_of(answerer.opts)
        self._slow = slow_of(answerer.opts)
        self._start = time.monotonic()
        self._deadline = self._start + self._timeout

    def result(self, want: str) -> object:
        reply = self._reply_to(wire.encode(self._message(want)))
        self._log(want, reply)
        if "error" in reply:
            raise PillarclassError(reply["error"])
        return reply["result"]

    def _message(self, want: str) -> Options:
        opts, stanza, minion = self._answerer.opts, self._answerer.stanza, self._answerer.minion
        return {
            "want": want,
            "id": minion.id,
            "isMaster": minion.is_master,
            "environment": environment_of(opts),
            "tree": {
                **stanza.tree,
                "master": wire.pack(pillar_options(opts)),
                "isDecryptedLater": is_decrypted_later(opts, stanza),
                # Any branch gets only the keys that the stanza names.
                "saltKeydir": None if stanza.tree.get("branch") == "__env__" else salt_keydir(opts),
            },
            "cachedir": opts.get("cachedir"),
            # A listener must hear every question.
            "known": [] if listener.get() else usual_reads.answers_in(self._answerer.at_hand()),
            "timeout": self._timeout,
            "slow": self._slow,
        }

    def _log(self, want: str, reply: Options) -> None:
        for warning in cast("list[str]", reply["warnings"]):
            log.warning("pillarclass: %s", warning)
        for explained in cast("list[str]", reply.get("helps", [])):
            log.error("pillarclass: %s", explained)
        if "trace" in reply:
            log.error("pillarclass: %s", reply["trace"])
        seconds = time.monotonic() - self._start
        if seconds > self._slow and want in ("pillar", "top"):
            profile = reply.get("profile", "the engine took less; the rest went to starting it, or waiting for the CPU")
            minion_id = self._answerer.minion.id
            log.warning(
                "pillarclass: the %s of %s took %.2f s (pillarclass_slow): %s", want, minion_id, seconds, profile
            )

    def _reply_to(self, line: bytes) -> Options:
        idle = pool.take_idle(self._node)
        engine = idle or pool.start(self._node)
        try:
            reply = self._converse(engine, line)
        except EngineGoneError:
            cause = engine.cause_of_death()
            pool.discard(engine)
            # It may have died while idle. Asking again is safe until a Salt function has run.
            if idle and not self._answerer.called_salt:
                return self._reply_to(line)
            require_recent_node(self._node)
            raise PillarclassError(f"the engine ended before it answered ({cause}); see Salt's log") from None
        except DeadlineError:
            pool.discard(engine)
            hint = _SLOW_QUERY if self._answerer.compiled_peers else ""
            raise PillarclassError(f"no answer within {self._timeout:g} s (pillarclass_timeout){hint}") from None
        except BaseException:
            pool.discard(engine)
            raise
        pool.give_back(engine)
        return reply

    def _converse(self, engine: EngineProcess, line: bytes) -> Options:
        if listener.get():
            # A listener hears all of Salt's own pillar, since the minion gets that whether or not a template reads it.
            self._answerer.answer({"read": "pillar"}, self._deadline)
        while True:
            message = wire.decode(engine.exchange(line, self._deadline))
            if "result" in message or "error" in message:
                return message
            line = wire.encode(self._answerer.answer(message, self._deadline))
            usual_reads.note(message, line)
