"""Salt 3008 has SaltClass's code, and no longer the ext_pillar that calls it."""

from __future__ import annotations

import salt.utils.saltclass


def ext_pillar(minion_id: str, pillar: dict[str, object], path: str) -> object:
    given = {name: globals()[name] for name in ("__opts__", "__salt__", "__grains__")}
    return salt.utils.saltclass.get_pillars(
        minion_id, {**given, "__pillar__": pillar, "minion_id": minion_id, "path": path}
    )
