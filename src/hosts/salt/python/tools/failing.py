"""For `pillarclass salt install --as` and `doctor`: tries a stanza on every minion, and prints each that fails."""

from __future__ import annotations

import logging
import os
import sys

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
from pillarclass_salt import questions, sources
from pillarclass_salt.errors import PillarclassError
from pillarclass_salt.request import pillar_of
from pillarclass_salt.settings import Options
from pillarclass_salt.stanza import Stanza, pillar_stanzas, read_stanza
from tools.stand_in import StandIn, emit, read_task


def misses_a_grain(opts: Options, stanza: Stanza, grains: Options) -> bool:
    """Whether a minion whose grains are not cached may fail for that reason alone."""
    asked: list[object] = []
    token = questions.listener.set(lambda _node, question, _answer: asked.append(question))
    try:
        pillar_of(opts, stanza, grains)
    except PillarclassError:
        pass
    finally:
        questions.listener.reset(token)
    asked_of_salt = [dict(question["map"]) for question in asked if isinstance(question, dict)]
    # All the grains are read for any failure, to hide their secrets, so only a read of one key tells.
    return any(question.get("read") == "grains" and question.get("key", "id") != "id" for question in asked_of_salt)


def try_every_minion(site: StandIn, stanza: Stanza) -> list[str]:
    """Tries the minions that Salt knows, and on a master the tree's nodes too. Gives those that pass."""
    nodes = [] if site.is_masterless else sources.node_ids(site.opts, stanza)
    passing = []
    for minion in sorted({*site.minions(), *nodes}):
        grains = site.grains(minion)
        try:
            pillar_of(site.opts, stanza, grains)
            passing.append(minion)
        except PillarclassError as error:
            lacks_grains = len(grains) == 1 and misses_a_grain(site.opts, stanza, grains)
            emit({"minion": minion, "errors": str(error).splitlines(), "lacksGrains": lacks_grains})
    return passing


def main() -> None:
    logging.disable(logging.CRITICAL)
    task = read_task()
    site = StandIn(task)
    site.opts["pillarclass_node"] = task["node"]
    for name, written in pillar_stanzas(site.opts):
        try:
            if name == task["name"]:
                try_every_minion(site, read_stanza(name, written, site.opts.get("file_roots")))
        except PillarclassError as error:
            emit({"minion": "every minion", "errors": str(error).splitlines(), "lacksGrains": False})


if __name__ == "__main__":
    main()
