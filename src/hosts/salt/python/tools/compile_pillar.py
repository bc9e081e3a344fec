"""Prints what the installed Salt's own pillar compiler gives each minion of a plain tree, one a line.

Each line of input is one tree, in the wire format:

    options       master options, such as pillar_roots
    nodes         each minion's id, grains and, optionally, the pillar that it has so far and its answered `calls`
    functions     optional: Salt functions that may run, beyond PURE_FUNCTIONS
    master_paths  optional: the folder in the tree for each of the master's that templates name
    answers       optional: for a function's name, the value that every call of it returns

A comparison must not run whatever a tree names, so any other function, renderer or network filter is an error.
"""

from __future__ import annotations

import copy
import json
import logging
import os
import sys
import tempfile
from collections.abc import Mapping
from typing import cast

import salt.config
import salt.loader
import salt.pillar
import salt.utils.templates
import salt.version
from salt.utils.decorators.jinja import JinjaFilter

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
from pillarclass_salt import wire
from tools.offline import PURE_FUNCTIONS, Call, Function, Functions, Renderers, refusal

NETWORK_FILTERS = ("http_query", "dns_check", "connection_check")
LOAD_RENDERERS = salt.loader.render


def made_once(make: Function) -> Function:
    made: list[object] = []

    def get(*args: object, **kwargs: object) -> object:
        if not made:
            made.append(make(*args, **kwargs))
        return made[0]

    return get


def master_options(scratch: str, options: Mapping[str, object]) -> dict[str, object]:
    # With an id given, Salt does not ask the resolver for one.
    fixed = {"id": "master", "root_dir": scratch, "conf_file": f"{scratch}/master", "interface": "127.0.0.1"}
    quiet = {"file_roots": options.get("file_roots", {"base": []}), "pillar_safe_render_error": False}
    return cast("dict[str, object]", salt.config.apply_master_config({**options, **fixed, **quiet}))


def compile_minion(opts: Mapping[str, object], task: Mapping[str, object], node: Mapping[str, object]) -> object:
    grains = {"id": node["id"], **cast("Mapping[str, object]", node["grains"])}
    # Salt writes into the options, and one minion's grains would show through the next one's.
    opts = copy.deepcopy({**opts, "pillar": node["pillar"]} if node.get("pillar") else opts)
    salt.loader.render = LOAD_RENDERERS
    compiler = salt.pillar.Pillar(opts, grains, node["id"], opts.get("saltenv"))
    allowed = (*PURE_FUNCTIONS, *cast("list[str]", task.get("functions", [])))
    answers = cast("Mapping[str, object]", task.get("answers", {}))
    calls = [
        *cast("list[Call]", node.get("calls", [])),
        *({"name": name, "returns": answers[name]} for name in answers),
    ]
    functions = Functions(compiler.functions, allowed, calls, cast("Mapping[str, str]", task.get("master_paths", {})))
    # Only so does Salt stop at the modules named, and not load all of them in search of one that is missing.
    compiler.functions.whitelist = sorted({"cp", *(name.partition(".")[0] for name in allowed)})
    compiler.rend = Renderers(compiler.rend, functions, calls)
    # slsutil.renderer loads renderers of its own, and its templates must be as restricted as the tree's.
    salt.loader.render = lambda *args, **kwargs: Renderers(LOAD_RENDERERS(*args, **kwargs), functions, calls)
    # 3008 returns the pillar so far with the tree's. Only the tree's is wanted.
    given = dict(getattr(compiler, "pillar_data", {}))
    pillar = compiler.compile_pillar(ext=False)
    if "_errors" in pillar:
        raise RuntimeError(" ".join(pillar["_errors"][0].splitlines()[:2]))
    return {key: value for key, value in pillar.items() if key not in given or given[key] is not value}


def main() -> None:
    logging.disable(logging.CRITICAL)
    for name in NETWORK_FILTERS:
        JinjaFilter.salt_jinja_filters[name] = refusal(name)
    # With a pillarenv, pillar.get would compile the tree again, and with no restrictions.
    salt.pillar.get_pillar = refusal("a second pillar compilation")
    # Salt lists these modules again for every minion, which takes most of its time. None of them shapes the pillar.
    for name in ("utils", "pillars", "fileserver"):
        setattr(salt.loader, name, made_once(getattr(salt.loader, name)))
    print(json.dumps({"salt": salt.version.__version__}), flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        for line in sys.stdin.buffer:
            task = wire.decode(line)
            opts = master_options(scratch, cast("Mapping[str, object]", task["options"]))
            for node in cast("list[Mapping[str, object]]", task["nodes"]):
                try:
                    outcome = {"value": wire.pack(compile_minion(opts, task, node))}
                except Exception as error:
                    outcome = {"error": f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"}
                print(json.dumps(outcome), flush=True)


if __name__ == "__main__":
    main()
