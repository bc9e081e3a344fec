"""Salt keeps a cached pillar under the minion's id and `pillarenv`, whatever the request's `saltenv` was."""

from __future__ import annotations

from typing import cast

from .errors import PillarclassError
from .requester import default_environment, minion_request
from .settings import Options, environment_of, salt_release
from .stanza import Stanza


def refuse_shared_entry(opts: Options, stanza: Stanza) -> None:
    """One request with `saltenv=feature` would otherwise give that branch's pillar to every later highstate."""
    if not opts.get("pillar_cache") or not stanza.follows_environment or _is_keyed_by_pillarenv(opts):
        return
    if environment_of(opts) != default_environment():
        raise PillarclassError(
            "pillar_cache cannot tell one saltenv from another: ask with pillarenv, or set pillarenv_from_saltenv "
            "on the minion. Then run saltutil.refresh_pillar, since Salt caches this error too"
        )


def _is_keyed_by_pillarenv(opts: Options) -> bool:
    request = minion_request()
    if request and opts.get("pillarenv_from_saltenv") and salt_release() < 3008:
        # There the cache is asked before the master's own setting has given the request a pillarenv.
        return bool(cast("Options", request.get("opts", request)).get("pillarenv"))
    return bool(opts.get("pillarenv"))
