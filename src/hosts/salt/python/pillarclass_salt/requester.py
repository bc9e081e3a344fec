"""Who is asking, by what the master has verified and not by what a minion says."""

from __future__ import annotations

from typing import cast

from .settings import Options

_MINION_COMMANDS = ("_pillar", "_master_tops", "_ext_nodes")


def _context() -> Options:
    from salt.utils import ctx

    context = ctx.get_request_context() if hasattr(ctx, "get_request_context") else ctx.RequestContext.current
    return cast("Options", context)


def minion_request() -> Options:
    """The request that a worker is serving, whose `id` is verified. Runners and masterless Salt have none."""
    load = cast("Options", _context().get("data", {}))
    return load if load.get("cmd") in _MINION_COMMANDS else {}


def default_environment() -> str:
    """What a request gets that names no environment."""
    opts = cast("Options", _context().get("opts", {})) if minion_request() else {}
    return str(opts.get("saltenv") or "base")


def is_master_itself(opts: Options, minion_id: str) -> bool:
    """
    Orchestration compiles a pillar for the master's own id. A minion or a salt-ssh target that has the same id is
    still a minion, and so is a masterless one.
    """
    is_own_id = opts.get("__role") == "master" and opts.get("id") == minion_id
    return is_own_id and "__master_opts__" not in opts and minion_request().get("id") != minion_id
