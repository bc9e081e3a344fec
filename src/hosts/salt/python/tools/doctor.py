"""For `pillarclass salt doctor`: loads the modules as Salt would, as Salt's user, and prints one finding a line."""

from __future__ import annotations

import importlib
import json
import logging
import os
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from types import FunctionType
from typing import cast

import salt.config
import salt.loader
import salt.utils.minions
import salt.utils.user
import salt.utils.verify
import salt.version

NAMES = ("pillarclass", "saltclass", "reclass")
OLDEST_NODE = 20
Options = dict[str, object]

findings = sys.stdout


def report(status: str, subject: str, detail: str) -> None:
    print(json.dumps({"status": status, "subject": subject, "detail": detail}), file=findings, flush=True)


class Warnings(logging.Handler):
    """Collects what the modules write to Salt's log."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.seen: dict[str, None] = {}

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno == logging.WARNING:
            self.seen[record.getMessage().removeprefix("pillarclass: ")] = None


@dataclass
class Stanza:
    key: str
    name: str
    options: object


def load_options(config_dir: str, role: str) -> Options:
    path = os.path.join(config_dir, role)
    if role == "master":
        return dict(salt.config.master_config(path))
    return {**salt.config.minion_config(path), "file_client": "local"}


def become_salts_user(opts: Options) -> None:
    """A package that only root can read passes every check as root, and is not found by Salt."""
    if os.getuid() == 0:
        salt.utils.verify.check_user(opts["user"])
    user = salt.utils.user.get_user()
    report("ok", "salt", f"{salt.version.__version__} on {sys.executable}, as {user}")
    if user != opts["user"]:
        report("warning", "salt", f"it runs as {opts['user']}, who may not be able to read what {user} can")


def find_stanzas(opts: Options) -> list[Stanza]:
    entries = [entry for entry in cast("list[object]", opts.get("ext_pillar") or []) if isinstance(entry, Mapping)]
    pillars = [Stanza("ext_pillar", *item) for entry in entries for item in entry.items()]
    tops = [Stanza("master_tops", *item) for item in cast("Options", opts.get("master_tops") or {}).items()]
    ours = [stanza for stanza in pillars + tops if stanza.name in NAMES]
    order = [stanza.name for stanza in pillars if stanza.name in (*NAMES, "gpg")]
    if not set(order) - {"gpg"}:
        report("error", "ext_pillar", "no stanza calls pillarclass: run `pillarclass salt install --path TREE`")
    elif "gpg" in order and order[-1] != "gpg":
        report("warning", "ext_pillar", f"gpg comes before {order[-1]}, so it does not decrypt its values")
    if not any(stanza.key == "master_tops" for stanza in ours):
        report("warning", "master_tops", "no stanza calls pillarclass, so only top.sls gives states")
    elif opts["__role"] == "minion" and salt.version.__version_info__[0] < 3007:
        report("warning", "master_tops", "this Salt never calls it without a master: top.sls must read the pillar")
    return ours


def is_answered(opts: Options, stanza: Stanza) -> bool:
    loader = salt.loader.pillars(opts, {}) if stanza.key == "ext_pillar" else salt.loader.tops(opts)
    remedy = "run `pillarclass salt install" + ("`" if stanza.name == "pillarclass" else f" --as {stanza.name}`")
    if stanza.name not in loader:
        folders = [path for path in cast("list[str]", opts["module_dirs"]) if not os.access(path, os.R_OK | os.X_OK)]
        cause = f"Salt's user cannot read {folders[0]}" if folders else remedy
        report("error", stanza.key, f"no module answers {stanza.name}, and states would run without it: {cause}")
        return False
    module = cast("FunctionType", loader[stanza.name]).__globals__
    if "_host" not in module:
        report("error", stanza.key, f"{stanza.name} is answered by {module['__file__']}, which is not ours: {remedy}")
        return False
    module["_host"]()
    report("ok", stanza.key, f"{stanza.name} is answered by {module['__file__']}")
    return True


def node_starts(opts: Options) -> bool:
    node = importlib.import_module("pillarclass_salt.request").node_of(opts)
    try:
        version = subprocess.check_output([node, "--version"], text=True, timeout=30).strip()
        recent = int(version.lstrip("v").split(".")[0]) >= OLDEST_NODE
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        report("error", "node", f"{node} does not start ({error}): run `pillarclass salt install` again")
        return False
    report("ok" if recent else "error", "node", f"{node} is {version}" + ("" if recent else ", which is too old"))
    return recent


def try_request(opts: Options, stanza: Stanza, wanted: str | None) -> str:
    """Says what a minion would get, without any of its values."""
    host = importlib.import_module("pillarclass_salt.host")
    masterless = opts["__role"] == "minion"
    minion = wanted or (
        str(opts["id"]) if masterless else next(iter(host.node_ids(stanza.name, opts, stanza.options)), None)
    )
    if minion is None:
        raise LookupError("the tree has no node file: name a minion to try")
    known = salt.loader.grains(opts) if masterless else salt.utils.minions.get_minion_data(minion, opts)[1]
    grains = {**(known or {}), "id": minion}
    if stanza.key == "master_tops":
        top = host.states(stanza.name, opts, minion, {"opts": opts, "grains": grains})
        return f"{minion} gets " + ", ".join(f"{len(states)} states in {name}" for name, states in top.items())
    module = {"__opts__": opts, "__grains__": grains, "__salt__": host.execution_modules(opts, grains)}
    return f"{minion} gets a pillar of {len(host.ext_pillar(stanza.name, module, minion, {}, stanza.options))} keys"


def main() -> None:
    sys.stdout = sys.stderr
    task = json.load(sys.stdin)
    opts = load_options(task["configDir"], task["role"])
    become_salts_user(opts)
    answered = [stanza for stanza in find_stanzas(opts) if is_answered(opts, stanza)]
    if not answered or not node_starts(opts):
        return
    warnings = Warnings()
    logging.getLogger("pillarclass_salt").addHandler(warnings)
    for stanza in answered:
        try:
            report("ok", stanza.key, try_request(opts, stanza, task.get("node")))
        except Exception as error:
            report("error", stanza.key, str(error))
    for warning in warnings.seen:
        report("error" if warning.startswith("warning[node-not-found]") else "warning", "tree", warning)


if __name__ == "__main__":
    main()
