"""Times the same requests to two builds. Each runs in a process of its own, since their Python has the same name."""

from __future__ import annotations

import functools
import json
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from .salt_module import Data, SaltModule, minions_of

# So few that a busy moment slows both builds.
REQUESTS_A_TURN = 20


@functools.cache
def module_of(dist: str, root: str, scratch: str) -> SaltModule:
    return SaltModule({"path": root}, scratch, Path(dist))


def seconds_to_serve(dist: str, root: str, scratch: str, minions: list[Data]) -> float:
    module = module_of(dist, root, scratch)
    start = time.perf_counter()
    for grains in minions:
        module(grains)
    return time.perf_counter() - start


def main() -> None:
    job = json.loads(sys.argv[1])
    processes = {name: ProcessPoolExecutor(1) for name in job["builds"]}

    def mean_milliseconds(minions: list[Data]) -> dict[str, float]:
        means = dict.fromkeys(processes, 0.0)
        order = list(processes)
        for start in range(0, len(minions), REQUESTS_A_TURN):
            turn = minions[start : start + REQUESTS_A_TURN]
            # Whichever goes second shares the machine with the other's garbage collector.
            order.reverse()
            for name in order:
                work = processes[name].submit(seconds_to_serve, job["builds"][name], job["root"], job["scratch"], turn)
                means[name] += work.result() * 1000 / len(minions)
        return means

    minions = minions_of(job["grains"])
    served = len(minions) // 5
    mean_milliseconds(minions[:served])
    print(json.dumps({"first": mean_milliseconds(minions[served:]), "repeated": mean_milliseconds(minions)}))


if __name__ == "__main__":
    main()
