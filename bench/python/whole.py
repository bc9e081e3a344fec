"""Times all that a master's worker does for one pillar: with our ext_pillar, with SaltClass, and with neither."""

from __future__ import annotations

import json
import logging
import statistics
import sys
import time
from pathlib import Path

import salt.config
import salt.pillar

from .salt_module import DIST, Data, SaltModule, minions_of

ROUNDS = 25
SALTCLASS_EVERY = 5


def compile_time(scratch: str, ext_pillar: list[object], grains: Data) -> float:
    config = {
        "id": "master",
        "interface": "127.0.0.1",
        "root_dir": scratch,
        "conf_file": f"{scratch}/master",
        "file_roots": {"base": []},
        "pillar_roots": {"base": []},
        "module_dirs": [str(DIST / "salt"), str(Path(__file__).parent / "modules")],
        "ext_pillar": ext_pillar,
    }
    options = salt.config.apply_master_config(config)
    start = time.perf_counter()
    pillar = salt.pillar.Pillar(options, grains, grains["id"], "base").compile_pillar()
    elapsed = time.perf_counter() - start
    if "_errors" in pillar or bool(pillar) != bool(ext_pillar):
        sys.exit(f"{grains['id']} got a wrong pillar from {ext_pillar}: {pillar.get('_errors')}")
    return elapsed * 1000


def main() -> None:
    logging.disable(logging.CRITICAL)
    job = json.loads(sys.argv[1])
    scratch, stanza = job["scratch"], {"path": job["root"]}
    minions = minions_of(job["grains"])
    module = SaltModule(stanza, scratch)
    served = max(1, len(minions) // 5)
    for grains in minions[:served]:
        module(grains)
    compile_time(scratch, [{"pillarclass": stanza}], minions[0])

    times: dict[str, list[float]] = {"neither": [], "ours": [], "module": [], "saltclass": []}
    unseen = minions[served:]
    # They take turns, so that a busy moment slows all of them. No minion is served twice by our engine.
    for turn, (grains, other) in enumerate(zip(unseen[: 2 * ROUNDS : 2], unseen[1::2])):
        times["neither"].append(compile_time(scratch, [], grains))
        times["ours"].append(compile_time(scratch, [{"pillarclass": stanza}], grains))
        start = time.perf_counter()
        module(other)
        times["module"].append((time.perf_counter() - start) * 1000)
        if turn % SALTCLASS_EVERY == 0:
            times["saltclass"].append(compile_time(scratch, [{"saltclass_peer": job["root"]}], grains))
    print(json.dumps({name: statistics.median(each) for name, each in times.items()}))


if __name__ == "__main__":
    main()
