"""Salt's own pillar as it stands when our ext_pillar is called, for the callers to whom Salt does not hand it."""

from __future__ import annotations

import copy
import os
from collections.abc import Mapping
from typing import cast

from .errors import PillarclassError
from .minion import Minion, execution_modules
from .settings import Options
from .stanza import NAMES, Stanza, our_pillar_stanzas, pillar_stanzas


def minion_outside_pillar(opts: Options, stanza: Stanza, grains: Options, seen_opts: Options) -> Minion:
    """`opts` are the master's, with the request's environments. `seen_opts` are those that templates see."""
    return Minion(
        str(grains["id"]),
        grains,
        seen_opts,
        lambda: _pillar_before(opts, stanza, grains),
        lambda: execution_modules(opts, grains),
    )


def is_same_tree(one: Stanza, other: Stanza) -> bool:
    return all(one.tree.get(key) == other.tree.get(key) for key in ("root", "git", "branch", "nodes", "classes"))


def _place_of(opts: Options, stanza: Stanza) -> int | None:
    """The first ext_pillar that serves the same tree: or, where none does, the first that is ours at all."""
    places = [place for place, (name, _) in enumerate(pillar_stanzas(opts)) if name in NAMES]
    same = [place for place, other in zip(places, our_pillar_stanzas(opts)) if is_same_tree(stanza, other)]
    return next(iter(same or places), None)


def _has_top_file(opts: Options) -> bool:
    """Even a compiler with nothing to compile takes a tenth of a second to make."""
    name = str(opts.get("state_top", "top.sls")).removeprefix("salt://").lstrip("/")
    roots = cast("Mapping[str, list[str]]", opts.get("pillar_roots") or {})
    folders = [folder for listed in roots.values() for folder in listed]
    return any("__env__" in folder or os.path.exists(os.path.join(folder, name)) for folder in folders)


def _pillar_before(opts: Options, stanza: Stanza, grains: Options) -> Options:
    earlier = [{name: written} for name, written in pillar_stanzas(opts)[: _place_of(opts, stanza)]]
    if not earlier and not _has_top_file(opts):
        return {}
    import salt.pillar

    # Salt applies the last three after every ext_pillar.
    own_opts = {**opts, "ext_pillar": earlier, "pillar_opts": False, "decrypt_pillar": [], "ssh_merge_pillar": False}
    if opts.get("ext_pillar_first"):
        own_opts["pillar_roots"] = {"base": []}
    # A masterless minion's options hold the whole pillar of this run.
    own_opts.pop("pillar", None)
    # A copy, since Salt writes a minion's grains into the options.
    compiler = salt.pillar.Pillar(
        copy.deepcopy(own_opts), dict(grains), grains["id"], opts.get("saltenv"), pillarenv=opts.get("pillarenv")
    )
    try:
        pillar = compiler.compile_pillar()
    finally:
        compiler.destroy()
    if "_errors" in pillar:
        raise PillarclassError(f"Salt's own pillar for {grains['id']} has errors; see Salt's log")
    return cast("Options", pillar)
