"""Times each minion's first request, to an engine that has served only other minions."""

from __future__ import annotations

import json
import statistics
import sys
import time

from .salt_module import Data, SaltModule, minions_of
from .salt_peers import PEERS, Peer

ROUNDS = 5


def timed(request: Peer, grains: Data, times: list[float]) -> object:
    start = time.perf_counter()
    pillar = request(grains)
    times.append((time.perf_counter() - start) * 1000)
    return pillar


def main() -> None:
    job = json.loads(sys.argv[1])
    ours = SaltModule(job["stanza"], job["scratch"])
    peer = PEERS[job["peer"]](job["root"], job["scratch"]) if "peer" in job else None
    minions = minions_of(job["grains"])[: job.get("most")]
    served = max(1, len(minions) // 5)
    for grains in minions[:served]:
        ours(grains)
    if peer:
        peer(minions[0])

    our_times: list[float] = []
    their_times: list[float] = []
    our_values, their_values = {}, {}
    unseen = minions[served:]
    # They take turns, so that a busy moment slows both. The peer is slow, so it serves one minion of each turn.
    for first, *others in filter(None, (unseen[turn::ROUNDS] for turn in range(ROUNDS))):
        our_values[first["id"]] = timed(ours, first, our_times)
        for grains in others:
            timed(ours, grains, our_times)
        if peer:
            their_values[first["id"]] = timed(peer, first, their_times)

    result = {"ours": statistics.mean(our_times), "ourValues": our_values, "theirValues": their_values}
    print(json.dumps({**result, "theirs": statistics.mean(their_times) if peer else None}, default=str))


if __name__ == "__main__":
    main()
