"""What Salt's modules call, by whichever name Salt knows them. `module` is the calling module's globals."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from typing import cast

from . import sources, ssh_targets, states
from .errors import PillarclassError
from .minion import Compilation, Functions, Minion
from .request import send
from .requester import is_master_itself, minion_request
from .settings import Options, master_options
from .stanza import read_stanza

log = logging.getLogger(__name__)

Module = Mapping[str, Options]

# Salt only logs a tops module's exception, and runs the highstate without its states. This state stops it.
FAILED_STATE = "pillarclass could not give this minion's states; see Salt's log"


def ext_pillar(name: str, module: Module, minion_id: str, pillar: Options, written: object) -> object:
    try:
        opts = module["__opts__"]
        stanza = read_stanza(name, written, opts.get("file_roots") if name == "reclass" else None)
        compilation = Compilation(pillar or {}, cast("Functions", module["__salt__"]))
        minion = Minion(str(minion_id), module["__grains__"], opts, compilation, is_master_itself(opts, minion_id))
        trusted = master_options(opts)
        if trusted is not opts:
            trusted = {**trusted, "saltenv": opts.get("saltenv"), "pillarenv": opts.get("pillarenv")}
        return send("pillar", trusted, stanza, minion)
    except PillarclassError as error:
        log.error("pillarclass has no pillar for %s: %s", minion_id, error)
        raise


def top(name: str, module: Module, sent: Module) -> object:
    minion_id = None
    try:
        minion_id = str(minion_request().get("id") or sent["opts"]["id"])
        opts = module["__opts__"]
        return states.top_of(name, master_options(opts), minion_id, sent, is_master_itself(opts, minion_id))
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
