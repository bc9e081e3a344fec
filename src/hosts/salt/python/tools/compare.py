"""For `pillarclass salt compare`: prints what the installed SaltClass gives each node, one a line."""

from __future__ import annotations

import json
import logging
import os
import sys
import tempfile
from collections.abc import Mapping
from typing import cast

import salt.config
import salt.loader
import salt.utils.saltclass
import salt.version

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
from pillarclass_salt import wire
from tools.offline import PURE_FUNCTIONS, Call, Functions

# A comparison must not run whatever a template names. Under SaltClass, match.* and config.* would ask about the master.
MODULES = ("grains", "defaults", "slsutil", "hashutil")
READ_FILES = ("slsutil.renderer", "slsutil.file_exists", "slsutil.dir_exists", "slsutil.findup")
OFFLINE = {"pillar.get", *(name for name in PURE_FUNCTIONS if name.partition(".")[0] in MODULES)} - {*READ_FILES}


def resolve(root: str, loader: salt.loader.LazyLoader, node: Mapping[str, object]) -> object:
    grains = {"id": node["id"], **cast("Mapping[str, object]", node["grains"])}
    loader.pack["__grains__"] = grains
    # Before 3008, pillar.get sees nothing while an ext_pillar runs.
    loader.pack["__pillar__"] = node["pillar"] if salt.version.__version_info__[0] >= 3008 else {}
    salt_data = {
        "__opts__": {},
        "__salt__": Functions(loader, OFFLINE, cast("list[Call]", node["calls"])),
        "__grains__": grains,
        "__pillar__": node["pillar"],
        "minion_id": node["id"],
        "path": root,
    }
    return salt.utils.saltclass.get_pillars(node["id"], salt_data)


def main() -> None:
    logging.disable(logging.CRITICAL)
    if hasattr(salt.utils, "secret"):
        # As while a pillar is compiled: 3008 otherwise masks what pillar.get returns.
        salt.utils.secret.mask_pillar.set(False)
    task = wire.decode(sys.stdin.buffer.read())
    print(json.dumps({"salt": salt.version.__version__}), flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        opts = {**salt.config.DEFAULT_MINION_OPTS, "cachedir": scratch, "extension_modules": scratch}
        loader = salt.loader.minion_mods({**opts, "file_client": "local"}, whitelist=["pillar", *MODULES])
        for node in cast("list[Mapping[str, object]]", task["nodes"]):
            try:
                outcome = {"value": wire.pack(resolve(str(task["root"]), loader, node))}
            except Exception as error:
                outcome = {"error": f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"}
            print(json.dumps(outcome), flush=True)


if __name__ == "__main__":
    main()
