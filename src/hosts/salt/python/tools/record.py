"""For `pillarclass salt record`: compiles each minion's pillar, and prints all that its templates asked of Salt."""

from __future__ import annotations

import copy
import fnmatch
import logging
import os
import sys
from collections.abc import Mapping
from typing import cast

import salt.pillar
import salt.utils.dictupdate

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
from pillarclass_salt import questions, wire
from pillarclass_salt.settings import Options, environment_of
from pillarclass_salt.stanza import NAMES, our_pillar_stanzas, pillar_stanzas
from tools.stand_in import StandIn, emit, errors_in, read_task

# These add nothing of their own. What they give is the tree's values in the clear.
DECRYPTERS = ("gpg", "nacl")


def changes(before: Options, after: Options) -> Options:
    changed: dict[str, object] = {}
    for key, value in after.items():
        old = before.get(key)
        if key not in before or old != value:
            are_maps = isinstance(old, Mapping) and isinstance(value, Mapping)
            changed[key] = changes(cast("Options", old), cast("Options", value)) if are_maps else value
    return changed


class LaterPillar:
    """What one compile lays over our stanza's pillar."""

    def __init__(self) -> None:
        self.data: Options = {}
        self._is_past_stanza = False

    def watch(self, compiler: salt.pillar.Pillar) -> None:
        run_ext_pillar, render_pillar = compiler._external_pillar_data, compiler.render_pillar

        def add(data: Options) -> None:
            renderer, merges_lists = compiler.opts["renderer"], compiler.opts["pillar_merge_lists"]
            merge = salt.utils.dictupdate.merge
            self.data = merge(self.data, copy.deepcopy(data), compiler.merge_strategy, renderer, merges_lists)

        def watched_ext_pillar(pillar: Options, written: object, name: str) -> object:
            counts = self._is_past_stanza and name not in (*NAMES, *DECRYPTERS)
            self._is_past_stanza |= name in NAMES
            before = copy.deepcopy(pillar) if counts else {}
            given = run_ext_pillar(pillar, written, name)
            if counts:
                add(changes(before, pillar))
            if counts and isinstance(given, Mapping):
                # Some hand back the whole pillar. To record the tree's own values would hide every later edit of them.
                add(changes(before, given) if before and before.keys() <= given.keys() else given)
            return given

        def watched_render(*args: object, **kwargs: object) -> object:
            pillar, errors = render_pillar(*args, **kwargs)
            # Only under `ext_pillar_first` does Salt's own pillar come after ours.
            if self._is_past_stanza:
                add(pillar)
            return pillar, errors

        compiler._external_pillar_data, compiler.render_pillar = watched_ext_pillar, watched_render


def main() -> None:
    logging.disable(logging.CRITICAL)
    task = read_task()
    site = StandIn(task)
    excluded = site.opts.get("exclude_ext_pillar") or []
    names = [name for name, _ in pillar_stanzas(site.opts) if name in NAMES and name not in excluded]
    if not names or not all("_host" in (site.module("ext_pillar", name) or {}) for name in names):
        emit({"unanswered": True})
        return
    minions = [minion for minion in site.minions() if fnmatch.fnmatchcase(minion, str(task.get("glob", "*")))]
    tree, environment = our_pillar_stanzas(site.opts)[0].tree, environment_of(site.opts)
    emit(
        {
            "total": len(minions),
            "options": wire.pack(site.pillar_options),
            "folder": None if "git" in tree else str(tree["root"]).replace("__env__", environment),
            "stateFolders": site.opts["file_roots"].get(environment) or site.opts["file_roots"].get("base") or [],
        }
    )
    questions.listener.set(lambda node, question, answer: emit({"node": node, "question": question, "answer": answer}))
    for minion in minions:
        grains, later = site.grains(minion), LaterPillar()
        errors = errors_in(site.compile(grains, later.watch))
        emit({"minion": minion, "grains": wire.pack(grains), "later": wire.pack(later.data), "errors": errors})


if __name__ == "__main__":
    main()
