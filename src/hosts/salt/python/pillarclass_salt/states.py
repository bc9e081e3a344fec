"""The top, which must name the states of the very classes that gave the pillar."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from typing import cast

from .minion import Minion
from .request import send
from .settings import Options
from .stanza import Stanza, is_same_tree, our_pillar_stanzas, read_stanza

log = logging.getLogger(__name__)

Top = Mapping[str, list[str]]

# Where each dialect lists a node's states in its pillar.
_METADATA = (("__saltclass__", "states"), ("__reclass__", "applications"))


def top_of(name: str, opts: Options, minion_id: str, sent: Mapping[str, Options], is_master: bool = False) -> Top:
    """`opts` are the master's. `sent` holds the minion's own `opts` and `grains`, which choose no setting."""
    stanza = read_stanza(name, cast("Options", opts["master_tops"])[name])
    grains = {**(sent.get("grains") or {}), "id": minion_id}
    opts = {**opts, **_environments(opts, sent["opts"])}
    # The built-in config.get looks there, and must find what it finds in the pillar.
    minion_opts = {**sent["opts"], "id": minion_id, "grains": grains, "__master_opts__": opts}
    top = cast("Top", send("top", opts, stanza, Minion(minion_id, grains, minion_opts, is_master=is_master)))
    held = _top_in_pillar(minion_opts.get("pillar"))
    if held is None or held == top or held.keys() != top.keys() or not _alone_gives_the_pillar(opts, stanza):
        return top
    log.info("pillarclass: the top of %s follows the pillar that it holds, which names other states", minion_id)
    return held


def _environments(opts: Options, minion_opts: Options) -> Options:
    """As `salt.pillar.Pillar` settles them: the minion's, else the master's."""
    saltenv, pillarenv = minion_opts.get("saltenv"), minion_opts.get("pillarenv")
    if pillarenv is None:
        pillarenv = saltenv if opts.get("pillarenv_from_saltenv") else opts.get("pillarenv")
    return {"saltenv": opts.get("saltenv") if saltenv is None else saltenv, "pillarenv": pillarenv}


def _top_in_pillar(pillar: object) -> Top | None:
    """
    A minion sends the pillar that its states will run with. That may differ from what we find now: through a
    `pillar=` override, `pillar_cache`, or a deploy since. To believe it is safe, since a minion may run any state.
    """
    for key, section in _METADATA:
        metadata = pillar.get(key) if isinstance(pillar, Mapping) else None
        if isinstance(metadata, Mapping):
            environment, states = metadata.get("environment"), metadata.get(section)
            if isinstance(environment, str) and isinstance(states, (list, tuple)):
                return {environment: [str(state) for state in states]}
    return None


def _alone_gives_the_pillar(opts: Options, stanza: Stanza) -> bool:
    ours = our_pillar_stanzas(opts)
    return len(ours) == 1 and is_same_tree(stanza, ours[0])
