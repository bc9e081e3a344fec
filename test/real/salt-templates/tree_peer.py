"""Renders SLS files as a master does for a pillar, and as a minion does for a state. Reads and writes JSON."""

import copy
import json
import logging
import sys
import tempfile
from typing import Any

import salt.config
import salt.loader
import salt.pillar
import salt.template


def options(defaults: dict[str, Any], request: dict[str, Any], folder: str) -> dict[str, Any]:
    own = {"master": "127.0.0.1", "interface": "127.0.0.1", "cachedir": folder, "extension_modules": folder}
    return {
        **copy.deepcopy(defaults),
        **own,
        "id": "n",
        "grains": {"os": "Debian"},
        "file_client": "local",
        **request["opts"],
    }


def pillars(request: dict[str, Any], folder: str) -> list[object]:
    opts = options(salt.config.DEFAULT_MASTER_OPTS, request, folder)
    compiler = salt.pillar.Pillar(opts, opts["grains"], "n", "base")
    outcomes = (compiler.render_pstate(name, "base", {}) for name in request["pillars"])
    return [{"error": str(errors)} if errors else data for data, _, errors in outcomes]


def states(request: dict[str, Any], folder: str) -> list[object]:
    opts = options(salt.config.DEFAULT_MINION_OPTS, request, folder)
    opts["pillar"] = {}
    renderers = salt.loader.render(opts, salt.loader.minion_mods(opts, utils=salt.loader.utils(opts)))

    def render(name: str) -> object:
        path = f"{opts['file_roots']['base'][0]}/{name}.sls"
        try:
            return salt.template.compile_template(path, renderers, "jinja|yaml", [], [], saltenv="base", sls=name)
        except Exception as error:
            return {"error": str(error)}

    return [render(name) for name in request["states"]]


logging.disable()
with tempfile.TemporaryDirectory() as scratch:
    given = json.load(sys.stdin)
    json.dump({"pillars": pillars(given, scratch), "states": states(given, scratch)}, sys.stdout)
