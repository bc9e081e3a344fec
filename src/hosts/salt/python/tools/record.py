"""For `pillarclass salt record`: compiles each minion's pillar, and prints all that its templates asked of Salt."""

from __future__ import annotations

import fnmatch
import json
import logging
import os
import sys

import salt.utils.minions

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
from pillarclass_salt import questions, wire
from pillarclass_salt.settings import Options
from pillarclass_salt.site import Site
from pillarclass_salt.stanza import NAMES, pillar_stanzas

output = sys.stdout


def emit(message: Options) -> None:
    print(json.dumps(message), file=output, flush=True)


def known_minions(site: Site) -> list[str]:
    if site.is_masterless:
        return [str(site.opts["id"])]
    accepted = salt.utils.minions.CkMinions(site.opts).check_minions("*")["minions"]
    return sorted({*accepted, *site.peers.cached_ids()})


def main() -> None:
    sys.stdout = sys.stderr
    logging.disable(logging.CRITICAL)
    task = json.load(sys.stdin)
    site = Site(task["configDir"], task["role"], task.get("environment"))
    excluded = site.opts.get("exclude_ext_pillar", [])
    names = [name for name, _ in pillar_stanzas(site.opts) if name in NAMES and name not in excluded]
    if not names or not all("_host" in (site.module("ext_pillar", name) or {}) for name in names):
        emit({"unanswered": True})
        return
    minions = [minion for minion in known_minions(site) if fnmatch.fnmatchcase(minion, task.get("glob", "*"))]
    emit({"total": len(minions)})
    questions.listener.set(lambda node, question, answer: emit({"node": node, "question": question, "answer": answer}))
    for minion in minions:
        grains = site.grains(minion)
        emit({"minion": minion, "grains": wire.pack(grains), "errors": site.pillar_errors(grains)})


if __name__ == "__main__":
    main()
