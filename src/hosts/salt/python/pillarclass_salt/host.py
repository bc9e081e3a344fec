"""ext_pillar and top, for whichever name Salt knows them by. `module` is the calling module's globals."""

from __future__ import annotations

import functools
import logging
from collections.abc import Mapping
from typing import cast

from .errors import PillarclassError
from .request import Functions, Options, Request
from .stanza import tree_of

log = logging.getLogger(__name__)

# Salt only logs a tops module's exception, and runs the highstate without its states. This state stops it.
FAILED_STATE = "pillarclass could not give this minion's states; see Salt's log"


def ext_pillar(name: str, module: Mapping[str, Options], minion_id: str, pillar: Options, stanza: object) -> object:
    opts = module["__opts__"]
    tree = tree_of(name, stanza, opts.get("file_roots") if name == "reclass" else None)
    inputs = {"grains": module["__grains__"], "pillar": pillar or {}, "opts": opts}
    request = Request(opts, inputs, lambda: cast("Functions", module["__salt__"]))
    try:
        return request.send({"want": "pillar", "id": str(minion_id), "tree": tree})
    except PillarclassError as error:
        log.error("pillarclass has no pillar for %s: %s", minion_id, error)
        raise


def top(name: str, module: Mapping[str, Options], sent: Mapping[str, Options]) -> object:
    minion_id = None
    try:
        minion_id = _authenticated_id() or str(sent["opts"]["id"])
        return states(name, module["__opts__"], minion_id, sent)
    except Exception as error:
        log.error(
            "pillarclass has no states for %s: %s", minion_id, error, exc_info=not isinstance(error, PillarclassError)
        )
        return {"base": [FAILED_STATE]}


def states(name: str, opts: Options, minion_id: str, sent: Mapping[str, Options]) -> object:
    """`sent` holds the minion's own `opts` and `grains`. Templates may read them; nothing else is taken from them."""
    tree = tree_of(name, cast("Options", opts["master_tops"])[name])
    grains = {**(sent.get("grains") or {}), "id": minion_id}
    minion_opts = {**sent["opts"], "id": minion_id, "grains": grains}
    inputs: dict[str, Options] = {"grains": grains, "pillar": {}, "opts": minion_opts}
    request = Request(opts, inputs, functools.cache(lambda: execution_modules(opts, grains)))
    return request.send({"want": "top", "id": minion_id, "tree": tree})


def node_ids(name: str, opts: Options, stanza: object) -> object:
    tree = tree_of(name, stanza, opts.get("file_roots"))
    return Request(opts, {}, dict).send({"want": "nodes", "id": "", "tree": tree})


def execution_modules(opts: Options, grains: Options) -> Functions:
    """Salt gives tops no `__salt__`, so this loads one as it does for the pillar."""
    import salt.loader

    own_opts = {**opts, "id": grains["id"], "grains": grains}
    return cast("Functions", salt.loader.minion_mods(own_opts, utils=salt.loader.utils(own_opts)))


def _authenticated_id() -> str | None:
    """The id that the master has verified. Masterless Salt and salt-ssh serve no request, and have none."""
    from salt.utils import ctx

    context = ctx.get_request_context() if hasattr(ctx, "get_request_context") else ctx.RequestContext.current
    load = context.get("data", {})
    return str(load["id"]) if load.get("cmd") in ("_master_tops", "_ext_nodes") else None
