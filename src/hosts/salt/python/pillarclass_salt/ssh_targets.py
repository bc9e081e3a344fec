"""The salt-ssh roster: a target for each node, with the settings under its pillar key `roster`."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from .errors import PillarclassError
from .peers import Peers
from .request import pillar_of
from .settings import Options
from .sources import node_ids
from .stanza import Stanza, our_pillar_stanzas


def targets(opts: Options, match: Callable[[Options], Options]) -> Options:
    """`match` keeps the hosts that the target names. Only those are resolved, so a broken node stops no other."""
    stanzas = our_pillar_stanzas(opts)
    if not stanzas:
        raise PillarclassError("the pillarclass roster needs a pillarclass stanza in ext_pillar")
    peers = Peers(opts)
    hosts: dict[str, dict[str, object]] = {}
    left_out = set()
    for stanza in stanzas:
        for node in match({node: node for node in node_ids(opts, stanza)}):
            settings = _settings(opts, stanza, peers.grains(node))
            if settings is None:
                left_out.add(node)
            hosts.setdefault(node, {"host": node}).update(settings or {})
    return match({node: host for node, host in hosts.items() if node not in left_out})


def _settings(opts: Options, stanza: Stanza, grains: Options) -> Options | None:
    try:
        pillar = pillar_of(opts, stanza, grains)
    except PillarclassError as error:
        raise PillarclassError(f"the roster cannot resolve {grains['id']}: {error}") from None
    settings = pillar.get("roster", {})
    if settings is False:
        return None
    if isinstance(settings, str):
        return {"host": settings}
    if not isinstance(settings, Mapping):
        raise PillarclassError(f"the pillar key `roster` of {grains['id']} must be a dictionary, a host name or false")
    return settings
