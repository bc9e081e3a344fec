"""Runs what a template calls: Salt's own functions, and two that an ext_pillar's `__salt__` cannot give."""

from __future__ import annotations

import gc
import io
import logging
import os
import sys
import tempfile
import traceback
import types
from typing import cast

from . import wire
from .minion import Compilation, Function, Minion
from .settings import Options

log = logging.getLogger(__name__)

RENDER = "pillarclass.render"


def changes_the_process(name: str) -> bool:
    """A runner loads Salt's modules again as another minion's, and a renderer may run any Python."""
    return name == RENDER or name.startswith("saltutil.")


def call(function: Function, question: Options) -> Options:
    name, args, kwargs = str(question["call"]), cast("list[object]", question["args"]), question["kwargs"]
    try:
        given = wire.encode({"arguments": wire.pack([args, kwargs])})
        value = wire.pack(function(*args, **cast("Options", kwargs)))
        left = {"arguments": wire.pack([args, kwargs])}
    except Exception as error:
        # The exception's text may hold secrets. The engine knows which, so it is the engine that logs the text.
        log.error("pillarclass: %s failed in a template:\n%s", name, "".join(traceback.format_tb(error.__traceback__)))
        return {"error": f"{type(error).__name__}: {error}"}
    finally:
        # A runner leaves a MasterMinion as garbage, whose `__del__` imports modules. Were it collected during some
        # later import, Python 3.11 would raise, and Salt would take the module that it was loading for missing.
        if changes_the_process(name):
            gc.collect()
    # They are compared as text, since Python takes 1, 1.0 and True for equal.
    return {"value": value} if wire.encode(left) == given else {"value": value, **left}


def mine_getter(opts: Options, minion_id: str) -> Function:
    """
    `mine.get` as the master answers it for this minion, under `mine_get` and each entry's `allow_tgt`. An ext_pillar's
    own takes the master for a masterless minion, and finds nothing.
    """
    import salt.cache
    import salt.daemons.masterapi

    def get(tgt: object, fun: object, tgt_type: str = "glob", exclude_minion: bool = False) -> object:
        # A whole `RemoteFuncs` takes a second to make, and this method needs only these two parts of it.
        master = types.SimpleNamespace(opts=opts, cache=salt.cache.Cache(opts))
        load = {"id": minion_id, "tgt": tgt, "fun": fun, "tgt_type": tgt_type}
        mine = salt.daemons.masterapi.RemoteFuncs._mine_get(master, load)
        # Salt's order is that of a set, and a list made from it would change from one request to the next.
        return {name: mine[name] for name in sorted(mine) if not (exclude_minion and name == minion_id)}

    return cast("Function", get)


def renderer(opts: Options, minion: Minion, compilation: Compilation, folder: str | None) -> Function:
    """Has Salt render a file whose renderer the engine lacks. `folder` is the tree's, unless the tree is a commit."""
    import salt.loader
    import salt.template

    def render(file: str, text: str, sls: str, saltenv: str, context: Options, default_renderer: str) -> object:
        own_opts = {**opts, "id": minion.id, "grains": dict(minion.grains), "pillar": compilation.pillar}
        own_opts["pillar_roots"] = {saltenv: [folder] if folder else []}
        renderers = salt.loader.render(own_opts, compilation.functions)
        settings = (renderers, default_renderer, opts["renderer_blacklist"], opts["renderer_whitelist"], saltenv, sls)
        # Python would put a `__pycache__` in the tree.
        sys.dont_write_bytecode = True
        with tempfile.TemporaryDirectory() as scratch:
            # A file is rendered in its place where it has one, since it may look for others beside it.
            path = os.path.join(folder, file) if folder else os.path.join(scratch, os.path.basename(file))
            if not folder:
                with open(path, "w", encoding="utf-8", newline="") as copy:
                    copy.write(text)
            data = salt.template.compile_template(path, *settings, _pillar_rend=True, **context)
        return data.read() if isinstance(data, io.StringIO) else data

    return cast("Function", render)
