"""Times the same requests to two builds. Each runs in a process of its own, since their Python has the same name."""

from __future__ import annotations

import json
import multiprocessing
import sys
import time
from multiprocessing.connection import Connection
from pathlib import Path

from .salt_module import SaltModule, minions_of

# So few that a busy moment slows both builds.
REQUESTS_A_TURN = 20

job = json.loads(sys.argv[1])


def serve(dist: str, turns: Connection) -> None:
    module = SaltModule({"path": job["root"]}, job["scratch"], Path(dist))
    while True:
        minions = turns.recv()
        start = time.perf_counter()
        for grains in minions:
            module(grains)
        turns.send(time.perf_counter() - start)


def mean_milliseconds(builds: dict[str, Connection], minions: list[object]) -> dict[str, float]:
    means = dict.fromkeys(builds, 0.0)
    order = list(builds)
    for start in range(0, len(minions), REQUESTS_A_TURN):
        # Whichever goes second shares the machine with the other's garbage collector.
        order.reverse()
        for name in order:
            builds[name].send(minions[start : start + REQUESTS_A_TURN])
            means[name] += builds[name].recv() * 1000 / len(minions)
    return means


def start(dist: str) -> Connection:
    ours, theirs = multiprocessing.Pipe()
    with theirs:
        multiprocessing.get_context("fork").Process(target=serve, args=(dist, theirs), daemon=True).start()
    return ours


def main() -> None:
    builds = {name: start(dist) for name, dist in job["builds"].items()}
    minions: list[object] = [*minions_of(job["grains"])]
    served = len(minions) // 5
    mean_milliseconds(builds, minions[:served])
    first = mean_milliseconds(builds, minions[served:])
    print(json.dumps({"first": first, "repeated": mean_milliseconds(builds, minions)}))


if __name__ == "__main__":
    main()
