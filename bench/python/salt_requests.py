"""Calls the built Salt module as a master's worker does, and prints measurements as JSON.

salt_requests.py warm TREE SALTCLASS_TREE    milliseconds a request in each round, ours and SaltClass's
salt_requests.py memory TREE                 the engine's peak bytes after each tenth of two requests a node
"""

from __future__ import annotations

import contextlib
import json
import os
import runpy
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import salt.config
import salt.utils.saltclass

Pillar = dict[str, object]

MODULE = Path(__file__).parents[2] / "dist/salt/pillar/pillarclass.py"
ROUNDS = 5
OPTS = {**salt.config.DEFAULT_MASTER_OPTS, "id": "master"}
# The size of a real minion's. Salt's own would differ from machine to machine, and look names up in DNS.
COMMON_GRAINS = {
    **{f"fact_{index}": f"value of fact {index}" for index in range(80)},
    "cpu_flags": [f"flag_{index}" for index in range(120)],
    "ip_interfaces": {f"eth{index}": [f"192.0.2.{index}", f"2001:db8::{index}"] for index in range(6)},
    "osrelease_info": (24, 4),
}


def minions_of(tree: str) -> list[Pillar]:
    return [{**COMMON_GRAINS, **own} for own in json.loads(Path(tree, "grains.json").read_text()).values()]


def our_module(tree: str) -> Callable[[Pillar], Pillar]:
    ext_pillar = runpy.run_path(str(MODULE))["ext_pillar"]

    def request(grains: Pillar) -> Pillar:
        ext_pillar.__globals__.update(__opts__=OPTS, __grains__=grains, __salt__={})
        pillar: Pillar = ext_pillar(grains["id"], {}, {"path": tree})
        if "_param" not in pillar:
            sys.exit(f"{grains['id']} got no pillar")
        return pillar

    return request


def saltclass(tree: str) -> Callable[[Pillar], Pillar]:
    def request(grains: Pillar) -> Pillar:
        data = {"__opts__": OPTS, "__salt__": {}, "__grains__": grains, "__pillar__": {}}
        pillar: Pillar = salt.utils.saltclass.get_pillars(
            grains["id"], {**data, "minion_id": grains["id"], "path": tree}
        )
        return pillar

    return request


def mean_milliseconds(request: Callable[[Pillar], Pillar], minions: Sequence[Pillar]) -> float:
    start = time.perf_counter()
    for grains in minions:
        request(grains)
    return (time.perf_counter() - start) * 1000 / len(minions)


def undoubled(value: object) -> object:
    """SaltClass repeats the entries of some lists."""
    if isinstance(value, dict):
        return {key: undoubled(item) for key, item in value.items()}
    return list(dict.fromkeys(value)) if isinstance(value, list) else value


def warm(tree: str, saltclass_tree: str) -> dict[str, list[float]]:
    ours, theirs, minions = our_module(tree), saltclass(saltclass_tree), minions_of(tree)
    # SaltClass leaves chained references half expanded, so only what the templates wrote can be compared.
    if ours(minions[0]).get("machine") != undoubled(theirs(minions[0]).get("machine")):
        sys.exit("the templates' values differ from SaltClass's")
    mean_milliseconds(ours, minions)
    times: dict[str, list[float]] = {"ours": [], "salt": []}
    for turn in range(ROUNDS):
        times["ours"].append(mean_milliseconds(ours, minions[turn::ROUNDS]))
        times["salt"].append(mean_milliseconds(theirs, minions[turn : turn + 1]))
    return times


def engine_peak() -> int:
    """The engine is this process's only child."""
    for path in Path("/proc").glob("[0-9]*/status"):
        with contextlib.suppress(OSError):
            status = dict(line.split(":", 1) for line in path.read_text().splitlines())
            if int(status["PPid"]) == os.getpid():
                return int(status["VmHWM"].split()[0]) * 1024
    sys.exit("no engine shows in /proc: memory is measured on Linux only")


def memory(tree: str) -> list[int]:
    ours, minions = our_module(tree), minions_of(tree) * 2
    peaks = []
    for tenth in range(10):
        for grains in minions[len(minions) * tenth // 10 : len(minions) * (tenth + 1) // 10]:
            ours(grains)
        peaks.append(engine_peak())
    return peaks


if __name__ == "__main__":
    print(json.dumps(warm(*sys.argv[2:]) if sys.argv[1] == "warm" else memory(sys.argv[2])))
