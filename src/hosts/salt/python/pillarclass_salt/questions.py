"""Answers what the engine asks during a request. Only the keys that templates read cross the pipe."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from typing import cast

from . import calls, wire
from .compiler import compile_before, has_pillar_before
from .errors import PillarclassError
from .fork import Fork
from .minion import Compilation, Minion
from .peers import Peers
from .settings import Options, harmless_options
from .stanza import Stanza

# For `salt record`, which is told each minion's id, the question as packed, and the answer.
listener: ContextVar[Callable[[str, object, Options], None] | None] = ContextVar("listener", default=None)


class Answerer:
    """It lasts for one request, from `minion`. `opts` are the master's, with the request's environments."""

    def __init__(self, opts: Options, stanza: Stanza, minion: Minion) -> None:
        self.opts = opts
        self.stanza = stanza
        self.minion = minion
        self.called_salt = False
        self.compiled_peers = False
        self._shows_options = stanza.allows("config.get")
        self._peers: Peers | None = None
        # The engine walks one node at a time, and a fleet's grains are too large to keep.
        self._last_peer: Minion | None = None
        self._last_compiled: tuple[str, Compilation] | None = None
        # The requester and the peers have a fork each, since their questions take turns.
        self._forks: dict[bool, Fork] = {}

    def at_hand(self) -> dict[str, Options]:
        """The requester's sections that cost nothing to read, and that a template may see all of."""
        sections = {"grains": self.minion.grains}
        if self._shows_options:
            sections["opts"] = self.minion.opts
        if self.minion.compilation:
            sections["pillar"] = self.minion.compilation.pillar
        return sections

    def answer(self, question: Options, deadline: float) -> Options:
        if "stamps" in question:
            return {"value": self._cached_peers().stamps(cast("list[str]", question["stamps"]))}
        minion = self._minion_of(question)
        listen = listener.get()
        asked = listen and wire.pack(question)
        answer = (
            self._read(minion, question, deadline) if "read" in question else self._call(minion, question, deadline)
        )
        if listen:
            listen(minion.id, asked, answer)
        return answer

    def close(self) -> None:
        while self._forks:
            self._forks.popitem()[1].stop()

    def _cached_peers(self) -> Peers:
        self._peers = self._peers or Peers(self.opts)
        return self._peers

    def _minion_of(self, question: Options) -> Minion:
        if "of" not in question:
            return self.minion
        minion_id = str(question["of"])
        if self._last_peer is None or self._last_peer.id != minion_id:
            grains = self._cached_peers().grains(minion_id)
            self._last_peer = Minion(minion_id, grains, {**self.opts, "grains": grains, "minion_id": minion_id})
        return self._last_peer

    def _read(self, minion: Minion, question: Options, deadline: float) -> Options:
        if question["read"] == "grains":
            return _look_up(minion.grains, question)
        if question["read"] == "opts":
            return self._read_options(minion, question)
        if minion.compilation:
            return _look_up(minion.compilation.pillar, question)
        if has_pillar_before(self.opts, self.stanza):
            return self._ask_fork(minion, question, deadline)
        return _look_up({}, question)

    def _read_options(self, minion: Minion, question: Options) -> Options:
        if self._shows_options:
            return _look_up(minion.opts, question)
        own = {"id": minion.opts.get("id"), "minion_id": minion.id, "grains": minion.grains}
        shown = {**harmless_options(self.opts), **own}
        key = question.get("key")
        if key not in shown and key != "__master_opts__" and (key in self.opts or key in minion.opts):
            return {"refused": "is withheld: the stanza's salt_functions does not allow config.get"}
        return _look_up(shown, question)

    def _call(self, minion: Minion, question: Options, deadline: float) -> Options:
        name = str(question["call"])
        if not self.stanza.allows(name):
            return {"refused": "is not allowed by the stanza's salt_functions"}
        self.called_salt = True
        # A plain pillar is to give what Salt would, even where that is nothing.
        if name == "mine.get" and self.opts.get("__role") == "master" and not question.get("plain"):
            return calls.call(calls.mine_getter(self.opts, minion.id), question)
        if minion.compilation is None or calls.changes_the_process(name):
            return self._ask_fork(minion, question, deadline)
        return self._run(minion, minion.compilation, question)

    def _run(self, minion: Minion, compilation: Compilation, question: Options) -> Options:
        name = str(question["call"])
        if name == calls.RENDER:
            function = calls.renderer(self.opts, minion, compilation, cast("str | None", question.get("folder")))
        elif name in compilation.functions:
            function = compilation.functions[name]
        else:
            return {"refused": "does not exist in Salt"}
        return calls.call(function, question)

    def _ask_fork(self, minion: Minion, question: Options, deadline: float) -> Options:
        is_peer = "of" in question
        self.compiled_peers |= is_peer
        if is_peer not in self._forks:
            # Salt 3008 keeps its options under a lock, which another thread may hold at the moment of the fork.
            self.opts = {**self.opts}
            self._forks[is_peer] = Fork(self._answer_in_fork, deadline)
        # The fork is told the grains, so that it never uses this process's connection to the cache.
        return self._forks[is_peer].ask({**question, "grains": minion.grains} if is_peer else question)

    def _answer_in_fork(self, question: Options) -> Options:
        is_peer = "of" in question
        minion = Minion(str(question["of"]), cast("Options", question["grains"]), {}) if is_peer else self.minion
        try:
            compilation = minion.compilation or self._compile(minion, not is_peer or self.stanza.pillar_for_queries)
        except PillarclassError as error:
            return {"error": str(error)}
        return (
            _look_up(compilation.pillar, question) if "read" in question else self._run(minion, compilation, question)
        )

    def _compile(self, minion: Minion, with_pillar: bool) -> Compilation:
        if self._last_compiled is None or self._last_compiled[0] != minion.id:
            # A compile that fails has still taken Salt's modules from the one before.
            self._last_compiled = None
            self._last_compiled = minion.id, compile_before(self.opts, self.stanza, minion.grains, with_pillar)
        return self._last_compiled[1]


def _look_up(section: Options, question: Options) -> Options:
    if "key" not in question:
        return {"value": wire.pack(section)}
    key = cast("str", question["key"])
    return {"value": wire.pack(section[key])} if key in section else {}
