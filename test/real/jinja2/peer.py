"""Renders templates with the real Jinja2, alone or with Salt's additions. Reads and writes JSON."""

import json
import sys
import warnings
from typing import Any

import jinja2


def add_salt(environment: jinja2.Environment, context: dict[str, Any]) -> None:
    import salt.modules.grains
    import salt.modules.pillar
    import salt.utils.jinja
    import salt.utils.templates
    import salt.utils.yamlencoding
    from salt.utils.decorators.jinja import JinjaFilter, JinjaGlobal, JinjaTest

    environment.add_extension(salt.utils.jinja.SerializerExtension)
    # SaltClass prints values as plain Jinja2 does, and has Jinja2's filters where Salt has its own.
    environment.finalize = None
    environment.filters.update({**JinjaFilter.salt_jinja_filters, **jinja2.filters.FILTERS})
    environment.tests.update(JinjaTest.salt_jinja_tests)
    environment.globals.update(JinjaGlobal.salt_jinja_globals)
    for module in (salt.modules.grains, salt.modules.pillar):
        vars(module).update(context)
    environment.globals["salt"] = {
        "grains.get": salt.modules.grains.get,
        "grains.filter_by": salt.modules.grains.filter_by,
        "pillar.get": lambda *args, **kwargs: salt.modules.pillar.get(*args, **kwargs, **unmasked()),
    }


def unmasked() -> dict[str, bool]:
    import salt.version

    return {"unmask": True} if salt.version.__version_info__[0] >= 3008 else {}


def render(peer: str, case: dict[str, Any], context: dict[str, Any]) -> dict[str, str]:
    environment = jinja2.Environment(
        loader=jinja2.DictLoader({**case.get("files", {}), "main.yml": case["template"]}),
        extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
        # Folding constants ahead of time changes a few results, such as that of slicing a number.
        optimized=False,
    )
    environment.globals.update(context)
    environment.globals.update({name.strip("_"): value for name, value in context.items()})
    if peer == "salt":
        add_salt(environment, context)
    try:
        return {"text": environment.get_template("main.yml").render()}
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"}


def main() -> None:
    warnings.simplefilter("ignore")
    request = json.load(sys.stdin)
    context = json.dumps(request["context"])
    outcomes = [render(request["peer"], case, json.loads(context)) for case in request["cases"]]
    json.dump(outcomes, sys.stdout)


main()
