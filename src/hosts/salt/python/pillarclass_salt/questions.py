"""Answers what the engine asks during a request. Only the keys that templates read cross the pipe."""

from __future__ import annotations

import logging
from collections.abc import Callable
from contextvars import ContextVar
from typing import cast

from . import wire
from .errors import PillarclassError
from .host_pillar import minion_outside_pillar
from .minion import Minion
from .peers import Peers
from .settings import Options
from .stanza import Stanza

log = logging.getLogger(__name__)

# For `salt record`, which is told each minion's id, the question as packed, and the answer.
listener: ContextVar[Callable[[str, object, Options], None] | None] = ContextVar("listener", default=None)


class Answerer:
    def __init__(self, opts: Options, stanza: Stanza, minion: Minion) -> None:
        self.opts = opts
        self.stanza = stanza
        self.minion = minion
        self.called_salt = False
        self.read_peers_pillar = False
        self._peers: Peers | None = None
        # The engine walks one node at a time, and a fleet's grains are too large to keep.
        self._last_peer: Minion | None = None

    def announce(self) -> None:
        """A listener hears all of Salt's own pillar, since the minion gets that whether or not a template reads it."""
        if listener.get():
            self.answer({"read": "pillar"})

    def answer(self, question: Options) -> Options:
        if "stamps" in question:
            return {"value": self.peers().stamps(cast("list[str]", question["stamps"]))}
        minion = self.peer(cast("str", question["of"])) if "of" in question else self.minion
        listen = listener.get()
        asked = listen and wire.pack(question)
        answer = self.read(minion, question) if "read" in question else self.call(minion, question)
        if listen:
            listen(minion.id, asked, answer)
        return answer

    def peers(self) -> Peers:
        self._peers = self._peers or Peers(self.opts)
        return self._peers

    def peer(self, minion_id: str) -> Minion:
        """Another minion, whose exports a query reads."""
        if self._last_peer is None or self._last_peer.id != minion_id:
            grains = self.peers().grains(minion_id)
            seen_opts = {**self.opts, "grains": grains, "minion_id": minion_id}
            self._last_peer = minion_outside_pillar(self.opts, self.stanza, grains, seen_opts)
        return self._last_peer

    def read(self, minion: Minion, question: Options) -> Options:
        self.read_peers_pillar |= question["read"] == "pillar" and minion is not self.minion
        try:
            section = minion.section(cast("str", question["read"]))
        except PillarclassError as error:
            return {"error": str(error)}
        if "key" not in question:
            return {"value": wire.pack(section)}
        key = cast("str", question["key"])
        return {"value": wire.pack(section[key])} if key in section else {}

    def call(self, minion: Minion, question: Options) -> Options:
        name = cast("str", question["call"])
        if not self.stanza.allows(name):
            return {"refused": "is not allowed by the stanza's salt_functions"}
        self.called_salt = True
        try:
            function = minion.function(name)
        except KeyError:
            log.error("pillarclass: a template calls %s, and Salt has no such function", name)
            return {"error": "no such function"}
        args, kwargs = cast("list[object]", question["args"]), cast("Options", question["kwargs"])
        try:
            given = wire.encode({"arguments": wire.pack([args, kwargs])})
            value = wire.pack(function(*args, **kwargs))
            left = {"arguments": wire.pack([args, kwargs])}
        except Exception as error:
            # Its text may hold values, so that goes to the log alone.
            log.exception("pillarclass: %s failed in a template", name)
            return {"error": type(error).__name__}
        # Compared as text, since Python takes 1, 1.0 and True for equal.
        return {"value": value} if wire.encode(left) == given else {"value": value, **left}
