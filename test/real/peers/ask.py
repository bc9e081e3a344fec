"""Puts a batch of questions to Salt, PyYAML or reclass. Reads [tool, inputs] and prints one answer for each input."""

import contextlib
import io
import json
import logging
import struct
import sys
from typing import Any, Callable


def typed(value: Any) -> Any:
    """The form that `typed` in test/support/values.ts gives."""
    if isinstance(value, dict):
        return ["map", [[typed(key), typed(item)] for key, item in value.items()]]
    if isinstance(value, list):
        return ["list", [typed(item) for item in value]]
    if isinstance(value, float):
        return ["float", "nan" if value != value else struct.pack(">d", value).hex()]
    if value is None or isinstance(value, (bool, str)):
        return value
    return ["int", str(value)] if isinstance(value, int) else ["other", type(value).__name__]


def salt_yaml(text: str) -> Any:
    import salt.utils.yaml

    return salt.utils.yaml.safe_load(text)


def pyyaml(text: str) -> Any:
    import yaml

    return yaml.load(text, Loader=yaml.CSafeLoader)


def saltclass(question: dict[str, Any]) -> Any:
    import salt.utils.saltclass

    data = {"__opts__": {}, "__salt__": {}, "__pillar__": {}, "__grains__": question["grains"]}
    return salt.utils.saltclass.get_pillars("n", {**data, "minion_id": "n", "path": question["root"]})


def python_reclass(question: dict[str, Any]) -> Any:
    import reclass
    import reclass.core
    import reclass.settings

    root, options = question["root"], {"allow_none_override": True, **question["options"]}
    storage = reclass.get_storage(
        "yaml_fs", f"{root}/nodes", f"{root}/classes", options.get("compose_node_name", False)
    )
    core = reclass.core.Core(storage, options.get("class_mappings"), reclass.settings.Settings(options))
    node = core.nodeinfo(question["id"])
    return {section: node[section] for section in ("applications", "classes", "parameters")}


def reclass_rs(question: dict[str, Any]) -> Any:
    import reclass_rs

    node = reclass_rs.Reclass.from_config_file(question["root"], "reclass-config.yml").nodeinfo(question["id"])
    return {"applications": node.applications, "classes": node.classes, "parameters": node.parameters}


TOOLS: dict[str, Callable[[Any], Any]] = {
    tool.__name__: tool for tool in (salt_yaml, pyyaml, saltclass, python_reclass, reclass_rs)
}


def answer(tool: Callable[[Any], Any], question: Any) -> dict[str, Any]:
    try:
        with contextlib.redirect_stderr(io.StringIO()):
            return {"value": typed(tool(question))}
    except ImportError:
        raise
    except BaseException as error:  # Any failure of a peer is its answer, a Rust panic included
        return {"error": f"{type(error).__name__}: {getattr(error, 'message', error)}"[:300]}


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    name, questions = json.load(sys.stdin)
    json.dump([answer(TOOLS[name], question) for question in questions], sys.stdout)
