"""Salt's own ways to make a pillar. As a script, prints what one of them gives the minions that the job names."""

from __future__ import annotations

import copy
import json
import logging
import runpy
import sys
from collections.abc import Callable
from pathlib import Path

from .salt_module import DIST, Data, master_options, minions_of

Peer = Callable[[Data], object]


def saltclass(root: str, scratch: str) -> Peer:
    """Its templates get no Salt function to call."""
    import salt.utils.saltclass

    common = {"__opts__": master_options(scratch), "__salt__": {}, "path": root}
    return lambda grains: salt.utils.saltclass.get_pillars(
        grains["id"], {**common, "__pillar__": {}, "__grains__": grains, "minion_id": grains["id"]}
    )


def pillar(root: str, scratch: str) -> Peer:
    """Salt's compiler, behind the guard that `salt compare` uses, so that a template can call only what is pure."""
    tool = runpy.run_path(str(DIST / "salt/tools/compile_pillar.py"))
    for name in tool["NETWORK_FILTERS"]:
        tool["JinjaFilter"].salt_jinja_filters[name] = tool["refusal"](name)
    options = tool["master_options"](scratch, {"pillar_roots": {"base": [root]}})
    return lambda grains: tool["compile_minion"](options, {}, {"id": grains["id"], "grains": grains})


def gpg(root: str, scratch: str) -> Peer:
    """The gpg renderer alone, over the tree's `ciphertexts.json`, with the keys that `keydir` in it names."""
    import salt.loader

    given = json.loads(Path(root, "ciphertexts.json").read_text())
    options = {**master_options(scratch), "gpg_keydir": given["keydir"]}
    render = salt.loader.render(options, {"config.get": options.get})["gpg"]
    return lambda _grains: render(copy.deepcopy(given["pillar"]))


PEERS = {"saltclass": saltclass, "pillar": pillar, "gpg": gpg}


def main() -> None:
    logging.disable(logging.CRITICAL)
    job = json.loads(sys.argv[1])
    peer = PEERS[job["peer"]](job["root"], job["scratch"])
    minions = [grains for grains in minions_of(job["grains"]) if grains["id"] in job["ids"]]
    print(json.dumps({grains["id"]: peer(grains) for grains in minions}, default=str))


if __name__ == "__main__":
    main()
