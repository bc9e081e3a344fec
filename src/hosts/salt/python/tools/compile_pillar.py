"""Prints what the installed Salt's own pillar compiler gives each minion of a plain tree, one a line.

Each line of input is one tree, in the wire format:

    options     master options, such as pillar_roots
    nodes       each minion's id, grains and, optionally, the pillar that it has so far
    functions   optional: Salt functions that may run, beyond PURE_FUNCTIONS
    answers     optional: for a function's name, the value that every call of it returns

A comparison must not run whatever a tree names, so any other function, renderer or network filter is an error.
"""

from __future__ import annotations

import copy
import importlib
import json
import logging
import os
import sys
import tempfile
from collections.abc import Collection, Mapping
from typing import NoReturn, Protocol, cast

import salt.config
import salt.loader
import salt.pillar
import salt.utils.templates
import salt.version
from salt.utils.decorators.jinja import JinjaFilter

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
wire = importlib.import_module("pillarclass_salt.wire")

PURE_FUNCTIONS = (
    *("grains.get", "grains.filter_by", "grains.item", "grains.items", "grains.has_value", "grains.equals"),
    *("pillar.get", "pillar.item", "pillar.filter_by", "config.get", "config.option"),
    *("match.glob", "match.pcre", "match.list", "match.grain", "match.grain_pcre", "match.pillar"),
    *("match.pillar_pcre", "match.ipcidr", "match.compound", "match.filter_by", "match.search_by", "match.ifelse"),
    *("defaults.merge", "defaults.update", "defaults.deepcopy", "slsutil.merge", "slsutil.merge_all", "slsutil.update"),
    *("slsutil.serialize", "slsutil.deserialize", "slsutil.boolstr"),
    *("hashutil.digest", "hashutil.md5_digest", "hashutil.sha256_digest", "hashutil.sha512_digest"),
    *("hashutil.hmac_compute", "hashutil.hmac_signature", "hashutil.base64_b64encode", "hashutil.base64_b64decode"),
    *("hashutil.base64_encodestring", "hashutil.base64_decodestring"),
    *("log.debug", "log.info", "log.warning", "log.error", "log.critical", "log.exception"),
)
RENDERERS = ("jinja", "yaml", "json", "gpg")
NETWORK_FILTERS = ("http_query", "dns_check", "connection_check")


class Function(Protocol):
    def __call__(self, *args: object, **kwargs: object) -> object: ...


def refusal(name: str) -> Function:
    def refuse(*_args: object, **_kwargs: object) -> NoReturn:
        raise RuntimeError(f"{name} is not run in a comparison")

    return refuse


class Functions:
    """Stands for __salt__, in both of its spellings: salt["grains.get"] and salt.grains.get."""

    def __init__(self, loader: salt.loader.LazyLoader, allowed: Collection[str], answers: Mapping[str, object]) -> None:
        self._loader = loader
        self._allowed = allowed
        self._answers = answers

    def __contains__(self, name: str) -> bool:
        return name in self._allowed or name in self._answers

    def __getitem__(self, name: str) -> object:
        if name in self._answers:
            return lambda *_args, **_kwargs: copy.deepcopy(self._answers[name])
        return self._loader[name] if name in self._allowed else refusal(name)

    def __getattr__(self, module: str) -> object:
        if module.startswith("_"):
            raise AttributeError(module)
        return Module(self, module)


class Module:
    def __init__(self, functions: Functions, name: str) -> None:
        self._functions = functions
        self._name = name

    def __getattr__(self, function: str) -> object:
        if function.startswith("_"):
            raise AttributeError(function)
        return self._functions[f"{self._name}.{function}"]


class Renderers:
    """Salt's own renderer_whitelist would skip a `#!py` file in silence."""

    def __init__(self, loader: Mapping[str, object]) -> None:
        self._loader = loader

    def __getitem__(self, name: str) -> object:
        return self._loader[name] if name in RENDERERS else refusal(f"the renderer {name}")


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
    quiet = {"file_roots": {"base": []}, "pillar_safe_render_error": False}
    return cast("dict[str, object]", salt.config.apply_master_config({**options, **fixed, **quiet}))


def compile_minion(opts: Mapping[str, object], task: Mapping[str, object], node: Mapping[str, object]) -> object:
    grains = {"id": node["id"], **cast("Mapping[str, object]", node["grains"])}
    # Salt writes into the options, and one minion's grains would show through the next one's.
    opts = copy.deepcopy({**opts, "pillar": node["pillar"]} if node.get("pillar") else opts)
    compiler = salt.pillar.Pillar(opts, grains, node["id"], opts.get("saltenv") or "base")
    allowed = (*PURE_FUNCTIONS, *cast("list[str]", task.get("functions", [])))
    functions = Functions(compiler.functions, allowed, cast("Mapping[str, object]", task.get("answers", {})))
    # Only so does Salt stop at the modules named, and not load all of them in search of one that is missing.
    compiler.functions.whitelist = sorted({name.partition(".")[0] for name in allowed})
    compiler.rend._dict.pack["__salt__"] = functions
    compiler.rend = Renderers(compiler.rend)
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
            opts = master_options(scratch, task["options"])
            for node in task["nodes"]:
                try:
                    outcome = {"value": wire.pack(compile_minion(opts, task, node))}
                except Exception as error:
                    outcome = {"error": f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"}
                print(json.dumps(outcome), flush=True)


if __name__ == "__main__":
    main()
