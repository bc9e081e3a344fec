"""Renders templates with Salt's own filters and execution modules, and judges targets. Reads and writes JSON."""

import copy
import json
import logging
import sys
import tempfile
from typing import Any

import jinja2
import salt.config
import salt.loader
import salt.utils.jinja
import salt.utils.templates
from salt.utils.decorators.jinja import JinjaFilter, JinjaGlobal, JinjaTest

MODULES = ["config", "defaults", "file", "grains", "hashutil", "log", "match", "pillar", "slsutil"]


def options(world: dict[str, Any], folder: str) -> dict[str, Any]:
    opts = copy.deepcopy(salt.config.DEFAULT_MINION_OPTS)
    opts.update(master="127.0.0.1", file_client="local", cachedir=folder, extension_modules=folder)
    opts.update(world["__opts__"], id=world["minion_id"], grains=world["__grains__"], pillar=world["__pillar__"])
    return opts


def class_environment() -> jinja2.Environment:
    """SaltClass's plain Jinja2, with whatever of Salt's does not replace a part of it."""
    environment = jinja2.Environment(extensions=["jinja2.ext.do", salt.utils.jinja.SerializerExtension])
    environment.finalize = None
    environment.filters.update({**JinjaFilter.salt_jinja_filters, **jinja2.filters.FILTERS})
    environment.tests.update(JinjaTest.salt_jinja_tests)
    environment.globals.update(JinjaGlobal.salt_jinja_globals)
    return environment


def render(case: dict[str, Any], environment: jinja2.Environment, context: dict[str, Any]) -> dict[str, str]:
    try:
        if case["style"] == "pillar":
            return {"text": salt.utils.templates.render_jinja_tmpl(case["template"], {**context, "saltenv": None})}
        return {"text": environment.from_string(case["template"]).render(context)}
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"}


def judge(matchers: Any, opts: dict[str, Any], matcher: str, target: object) -> object:
    try:
        return bool(matchers["confirm_top.confirm_top"](target, [{"match": matcher}], opts["nodegroups"]))
    except Exception:
        return "error"


def unmask_pillar() -> None:
    """Salt 3008 masks what `pillar.get` gives, except while it renders."""
    if salt.version.__version_info__[0] >= 3008:
        from salt.utils.secret import mask_pillar

        mask_pillar.set(False)


def main(folder: str) -> None:
    logging.disable()
    request = json.load(sys.stdin)
    opts = options(request["world"], folder)
    unmask_pillar()
    functions = salt.loader.minion_mods(opts, whitelist=MODULES)
    matchers = salt.loader.matchers(opts)
    environment = class_environment()
    context = {"salt": functions, "opts": opts, "grains": opts["grains"], "pillar": opts["pillar"]}
    added = {name for name, function in environment.filters.items() if jinja2.filters.FILTERS.get(name) is not function}
    result = {
        "filters": sorted(added | set(JinjaFilter.salt_jinja_filters)),
        "tests": sorted(JinjaTest.salt_jinja_tests),
        "defaults": sorted(functions["config.get"].__globals__["DEFAULTS"]),
        "outcomes": [render(case, environment, context) for case in request["cases"]],
        "verdicts": [judge(matchers, opts, *target) for target in request["targets"]],
    }
    json.dump(result, sys.stdout)


with tempfile.TemporaryDirectory() as scratch:
    main(scratch)
