"""What Salt's modules call, by whichever name Salt knows them. `module` is the calling module's globals."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from typing import cast

from . import sources, ssh_targets, states
from .errors import PillarclassError
from .minion import Functions, Minion
from .questions import Answerer
from .request import Request
from .settings import Options, environment_of, master_options
from .stanza import read_stanza

log = logging.getLogger(__name__)

Module = Mapping[str, Options]

# Salt only logs a tops module's exception, and runs the highstate without its states. This state stops it.
FAILED_STATE = "pillarclass could not give this minion's states; see Salt's log"


def ext_pillar(name: str, module: Module, minion_id: str, pillar: Options, written: object) -> object:
    try:
        opts = module["__opts__"]
        trusted = master_options(opts)
        stanza = read_stanza(name, written, opts.get("file_roots") if name == "reclass" else None)
        minion = Minion(
            str(minion_id),
            module["__grains__"],
            opts,
            pillar or {},
            lambda: cast("Functions", module["__salt__"]),
        )
        return Request(Answerer(trusted, stanza, minion), environment_of(opts)).send("pillar")
    except PillarclassError as error:
        log.error("pillarclass has no pillar for %s: %s", minion_id, error)
        raise


def top(name: str, module: Module, sent: Module) -> object:
    minion_id = None
    try:
        minion_id = _authenticated_id() or str(sent["opts"]["id"])
        return states.top_of(name, master_options(module["__opts__"]), minion_id, sent)
    except Exception as error:
        is_bug = not isinstance(error, PillarclassError)
        log.error("pillarclass has no states for %s: %s", minion_id, error, exc_info=is_bug)
        return {"base": [FAILED_STATE]}


def update(module: Module) -> object:
    return sources.update(module["__opts__"])


def roster(module: Module, target: object, target_type: str) -> object:
    match = cast("Functions", module["__utils__"])["roster_matcher.targets"]
    return ssh_targets.targets(
        master_options(module["__opts__"]), lambda hosts: cast("Options", match(hosts, target, target_type, "ipv4"))
    )


def _authenticated_id() -> str | None:
    """The id that the master has verified. Masterless Salt and salt-ssh serve no request, and have none."""
    from salt.utils import ctx

    context = ctx.get_request_context() if hasattr(ctx, "get_request_context") else ctx.RequestContext.current
    load = context.get("data", {})
    return str(load["id"]) if load.get("cmd") in ("_master_tops", "_ext_nodes") else None
