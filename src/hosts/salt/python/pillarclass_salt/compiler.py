"""Runs Salt's own pillar compiler as far as our stanza, for a minion that Salt is not compiling."""

from __future__ import annotations

import contextvars
import os
from collections.abc import Mapping
from typing import cast

from .errors import PillarclassError
from .minion import Compilation, Functions
from .settings import Options
from .stanza import Stanza, ext_pillars_around


def has_pillar_before(opts: Options, stanza: Stanza) -> bool:
    """Even a compiler with nothing to compile takes a tenth of a second to make."""
    if ext_pillars_around(opts, stanza).before:
        return True
    name = str(opts.get("state_top", "top.sls")).removeprefix("salt://").lstrip("/")
    roots = cast("Mapping[str, list[str]]", opts.get("pillar_roots") or {})
    folders = [folder for listed in roots.values() for folder in listed]
    # A root that is a glob, or holds `__env__`, may stand for any folder.
    is_pattern = any(mark in folder for folder in folders for mark in ("__env__", "*", "?", "["))
    has_top = is_pattern or any(os.path.exists(os.path.join(folder, name)) for folder in folders)
    return has_top and not opts.get("ext_pillar_first")


def compile_before(opts: Options, stanza: Stanza, grains: Options, with_pillar: bool) -> Compilation:
    """
    Gives just what our ext_pillar would be given for this minion. `opts` are the master's, with the request's
    environments. Only a `Fork` may call this, since it leaves the process set up for that minion.
    """
    import salt.pillar

    own_opts = {**opts, "ext_pillar": [{name: written} for name, written in ext_pillars_around(opts, stanza).before]}
    if not with_pillar:
        own_opts.update(ext_pillar=[], pillar_roots={"base": []})
    # A masterless minion's options hold the whole pillar of this run.
    own_opts.pop("pillar", None)
    compiler = salt.pillar.Pillar(
        own_opts, dict(grains), grains["id"], opts.get("saltenv"), pillarenv=opts.get("pillarenv")
    )
    top, top_errors = compiler.get_top()
    earlier_ext_pillars = compiler.ext_pillar

    def stop_at_stanza(pillar: Options, errors: list[str] | None = None) -> None:
        raise _AtStanza(*earlier_ext_pillars(pillar, errors), contextvars.copy_context())

    compiler.get_top = lambda: (top, top_errors)
    compiler.ext_pillar = stop_at_stanza
    try:
        compiler.compile_pillar()
    except _AtStanza as reached:
        pillar, errors, context = reached.args
    if errors or top_errors:
        raise PillarclassError(f"Salt's own pillar for {grains['id']} has errors; see Salt's log")
    # Outside the context of a compile, Salt 3008's functions give stars for the pillar's values.
    for variable, value in context.items():
        variable.set(value)
    return Compilation(pillar, cast("Functions", compiler.functions))


class _AtStanza(Exception):
    """Ends a compile where Salt would call our ext_pillar."""
