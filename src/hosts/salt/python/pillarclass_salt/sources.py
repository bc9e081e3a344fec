"""Requests about a whole tree: its nodes, and the git remotes that it comes from."""

from __future__ import annotations

from typing import cast

from .errors import PillarclassError
from .minion import Minion
from .request import send
from .settings import Options
from .stanza import NAMES, Stanza, our_pillar_stanzas, read_stanza, top_stanzas


def node_ids(opts: Options, stanza: Stanza) -> list[str]:
    return cast("list[str]", _ask("nodes", opts, stanza))


def describe(opts: Options, stanza: Stanza) -> list[Options]:
    """For each git source: its `name` with no credentials, `commit`, `fetched` and any `failure`."""
    return cast("list[Options]", _ask("sources", opts, stanza))


def update(opts: Options) -> Options:
    """Fetches each remote once, and gives its branches and tags with their commits."""
    fetched: dict[str, object] = {}
    seen: set[object] = set()
    tops = [read_stanza(name, written) for name, written in top_stanzas(opts) if name in NAMES]
    for stanza in our_pillar_stanzas(opts) + tops:
        sources = [stanza.tree, *(cast("Options", stanza.tree.get(part, {})) for part in ("nodes", "classes"))]
        urls = {source["git"] for source in sources if "git" in source}
        if not urls <= seen:
            fetched.update(cast("Options", _ask("update", opts, stanza)))
        seen |= urls
    if not seen:
        raise PillarclassError("no pillarclass stanza names a git remote, so there is nothing to fetch")
    return fetched


def _ask(want: str, opts: Options, stanza: Stanza) -> object:
    return send(want, opts, stanza, Minion("", {}, {}))
