"""For `pillarclass salt doctor`: loads the modules as Salt would, as Salt's user, and prints one finding a line."""

from __future__ import annotations

import json
import logging
import os
import subprocess
import sys
from typing import NamedTuple, cast

import salt.config
import salt.loader
import salt.utils.user
import salt.version

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
from pillarclass_salt import process, sources, states
from pillarclass_salt.errors import PillarclassError
from pillarclass_salt.request import pillar_of
from pillarclass_salt.settings import Options, node_of
from pillarclass_salt.stanza import NAMES, Stanza, is_same_tree, pillar_stanzas, read_stanza, top_stanzas
from tools.failing import try_every_minion
from tools.stand_in import StandIn, emit, errors_in, read_task

THIS_COPY = os.path.realpath(sys.path[0])
DECRYPTERS = ("gpg", "nacl")


def report(status: str, subject: str, detail: str) -> None:
    emit({"status": status, "subject": subject, "detail": detail})


class Warnings(logging.Handler):
    """Collects what the modules write to Salt's log."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.seen: dict[str, None] = {}

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno == logging.WARNING:
            self.seen[record.getMessage().removeprefix("pillarclass: ")] = None


class Entry(NamedTuple):
    """One of our stanzas, under `ext_pillar` or `master_tops`."""

    key: str
    stanza: Stanza


def copies_of(opts: Options) -> list[str]:
    """Each installation whose modules Salt's loader can see. The first one answers."""
    folders = cast("list[str]", salt.loader._module_dirs(opts, "pillar"))
    parents = [os.path.realpath(os.path.dirname(folder)) for folder in folders]
    return [parent for parent in dict.fromkeys(parents) if os.path.isdir(os.path.join(parent, "pillarclass_salt"))]


def hands_over(opts: Options, task: Options) -> bool:
    """Where another copy answers Salt, only its own doctor can say whether it works."""
    copies = copies_of(opts)
    if not copies or task.get("handedOver"):
        return False
    if len(copies) > 1:
        report("warning", "copies", f"{copies[0]} answers Salt, and hides {', '.join(copies[1:])}")
    doctor = os.path.join(copies[0], "tools", "doctor.py")
    if copies[0] == THIS_COPY or not os.path.isfile(doctor):
        return False
    report("warning", "copies", f"this command is of {THIS_COPY}; what follows is of {copies[0]}")
    sent = json.dumps({**task, "handedOver": True})
    subprocess.run([sys.executable, doctor], input=sent, stdout=sys.__stdout__, text=True, check=True)
    return True


def check_user(opts: Options) -> None:
    user = salt.utils.user.get_user()
    report("ok", "salt", f"{salt.version.__version__} on {sys.executable}, as {user}")
    if user != opts["user"]:
        report("warning", "salt", f"it runs as {opts['user']}, who may not be able to read what {user} can")


def read_entries(site: StandIn) -> list[Entry]:
    entries = []
    for key, stanzas in (("ext_pillar", pillar_stanzas(site.opts)), ("master_tops", top_stanzas(site.opts))):
        ours = [(name, written) for name, written in stanzas if name in NAMES]
        if not ours and key == "ext_pillar":
            report("error", key, "no stanza calls pillarclass: run `pillarclass salt install --path TREE`")
        elif not ours:
            report("warning", key, "no stanza calls pillarclass, so only top.sls gives states")
        elif key == "master_tops" and site.is_masterless and salt.version.__version_info__[0] < 3007:
            report("warning", key, "this Salt never calls it without a master: top.sls must read the pillar")
        for name, written in ours:
            file_roots = site.opts.get("file_roots") if key == "ext_pillar" else None
            try:
                entries.append(Entry(key, read_stanza(name, written, file_roots)))
            except PillarclassError as error:
                report("error", key, str(error))
    return entries


def check_entry(opts: Options, key: str, stanza: Stanza) -> None:
    tree = stanza.tree
    if stanza.follows_environment and "environments" not in tree:
        report("warning", key, "a minion can ask for any environment: list those that it may have in `environments`")
    if key == "master_tops":
        return
    if stanza.follows_environment and opts.get("pillar_cache") and not opts.get("pillarenv_from_saltenv"):
        report("warning", key, "under pillar_cache a request with only a saltenv fails: set pillarenv_from_saltenv")
    if stanza.name in cast("list[str]", opts.get("exclude_ext_pillar") or []):
        report("error", key, f"exclude_ext_pillar names {stanza.name}, so states run without its pillar")
    order = [name for name, _ in pillar_stanzas(opts)]
    for decrypter in DECRYPTERS:
        is_ahead = decrypter in order and decrypter not in order[order.index(stanza.name) :]
        if is_ahead and not (decrypter == "gpg" and "gpgKeydir" in tree):
            report("warning", key, f"{decrypter} comes before {stanza.name}, so it does not decrypt its values")


def check_trees_agree(entries: list[Entry]) -> None:
    pillars = [stanza for key, stanza in entries if key == "ext_pillar"]
    for key, stanza in entries:
        if key == "master_tops" and pillars and not any(is_same_tree(stanza, other) for other in pillars):
            report("warning", key, "it names another tree than ext_pillar, so states may run without their pillar")


def check_pillar_roots(opts: Options) -> None:
    """Salt takes a folder that it cannot read for an empty one."""
    roots = opts["pillar_roots"]
    if not isinstance(roots, dict):
        report("error", "pillar_roots", "it must be a dictionary from each environment to a list of folders")
        return
    usual = salt.config.DEFAULT_MASTER_OPTS["pillar_roots"]["base"]
    for folder in dict.fromkeys(str(folder) for folders in roots.values() for folder in folders):
        if os.path.exists(folder) and not os.access(folder, os.R_OK | os.X_OK):
            report("error", "pillar_roots", f"Salt's user cannot read {folder}")
        elif not os.path.isdir(folder) and folder not in usual and "__env__" not in folder:
            report("warning", "pillar_roots", f"there is no folder {folder}")


def is_answered(site: StandIn, key: str, name: str) -> bool:
    module = site.module(key, name)
    remedy = "run `pillarclass salt install" + ("`" if name == "pillarclass" else f" --as {name}`")
    if module is None:
        folders = [path for path in site.opts["module_dirs"] if not os.access(path, os.R_OK | os.X_OK)]
        cause = f"Salt's user cannot read {folders[0]}" if folders else remedy
        report("error", key, f"no module answers {name}, and states would run without it: {cause}")
        return False
    if "_MODULE" in module and "_host" not in module:
        report("error", key, f"the drop-in names {module['_MODULE']}, which is gone or cannot be read: {remedy}")
        return False
    if "_host" not in module:
        report("error", key, f"{name} is answered by {module['__file__']}, which is not ours: {remedy}")
        return False
    report("ok", key, f"{name} is answered by {module['__file__']}")
    return True


def node_starts(opts: Options) -> bool:
    node = node_of(opts)
    try:
        version = process.node_version(node)
        process.require_recent_node(node)
    except (OSError, subprocess.SubprocessError) as error:
        report("error", "node", f"{node} does not start ({error}). {process.INSTALL_NODE}")
        return False
    except PillarclassError as error:
        report("error", "node", str(error))
        return False
    report("ok", "node", f"{node} is {version}")
    return True


def check_sources(opts: Options, entries: list[Entry]) -> None:
    seen: dict[tuple[str, str], None] = {}
    for _, stanza in entries:
        try:
            for source in sources.describe(opts, stanza):
                seen["ok", f"{source['name']} is at {source['commit']}, last fetched {source['fetched']}"] = None
                if source["failure"]:
                    seen["error", f"{source['name']} cannot be fetched now: {source['failure']}"] = None
        except PillarclassError as error:
            seen["error", str(error)] = None
    for status, detail in seen:
        report(status, "source", detail)


def passing_minion(site: StandIn, entries: list[Entry]) -> str | None:
    """Tries every minion on each ext_pillar of ours, and gives one that they all serve."""
    stanzas = [stanza for key, stanza in entries if key == "ext_pillar"] or [entries[0].stanza]
    try:
        tried = [try_every_minion(site, stanza) for stanza in stanzas]
    except PillarclassError as error:
        report("error", "minions", str(error))
        return None
    passing = sorted(set(tried[0]).intersection(*tried[1:]))
    if not passing:
        report("error", "minions", "no minion or node gets a pillar; to try another, name it")
        return None
    report("ok", "minions", f"the tree serves {len(passing)} of them")
    # One that Salt knows has its real grains.
    known = set(site.minions())
    return next((minion for minion in passing if minion in known), passing[0])


def try_request(opts: Options, key: str, stanza: Stanza, grains: Options) -> str:
    """Says what a minion would get, without any of its values."""
    minion_id = str(grains["id"])
    if key == "master_tops":
        top = states.top_of(stanza.name, opts, minion_id, {"opts": opts, "grains": grains})
        counts = [f"{len(names)} states in {environment}" for environment, names in top.items()]
        return f"{minion_id} gets {', '.join(counts) or 'no states'}"
    pillar = pillar_of(opts, stanza, grains)
    return f"{minion_id} gets a pillar of {len(pillar)} keys"


def try_minion(site: StandIn, entries: list[Entry], minion: str) -> None:
    grains = site.grains(minion)
    failures = []
    for key, stanza in entries:
        try:
            report("ok", key, try_request(site.opts, key, stanza, grains))
        except Exception as error:
            failures.append(str(error).partition("\n")[0])
            report("error", key, str(error))
    # An error in any other part of the pillar stops a highstate just as ours does.
    try:
        errors = errors_in(site.compile(grains))
    except Exception as error:
        errors = [f"Salt cannot compile it: {type(error).__name__}"]
    for text in errors:
        if not text.endswith(tuple(failures)):
            report("error", "pillar", f"the pillar of {minion} has an error: {text}")


def try_minions(site: StandIn, entries: list[Entry], wanted: object) -> None:
    warnings = Warnings()
    logging.getLogger("pillarclass_salt").addHandler(warnings)
    minion = str(wanted) if wanted else passing_minion(site, entries)
    if minion is not None:
        try_minion(site, entries, minion)
    for warning in warnings.seen:
        report("warning", "tree", warning)


def main() -> None:
    task = read_task()
    site = StandIn(task)
    # These requests are cold ones, and their times would mean nothing.
    site.opts["pillarclass_slow"] = sys.maxsize
    if hands_over(site.opts, task):
        return
    check_user(site.opts)
    entries = read_entries(site)
    for entry in entries:
        check_entry(site.opts, *entry)
    check_trees_agree(entries)
    check_pillar_roots(site.opts)
    answered = [entry for entry in entries if is_answered(site, entry.key, entry.stanza.name)]
    if answered and node_starts(site.opts):
        check_sources(site.opts, answered)
        try_minions(site, answered, task.get("node"))


if __name__ == "__main__":
    main()
