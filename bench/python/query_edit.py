"""Times a request with a query from cold, and again after each of a few edits to one other node's file."""

from __future__ import annotations

import json
import statistics
import sys
import time
from pathlib import Path

from .salt_module import Data, SaltModule, engine_peak, minions_of

EDITS = 3

# A request waits out a deploy, so the edit is left to settle first.
SETTLE_SECONDS = 2.2


def timed(ours: SaltModule, grains: Data) -> tuple[float, object]:
    start = time.perf_counter()
    neighbours = ours(grains)["neighbours"]
    return (time.perf_counter() - start) * 1000, neighbours


def main() -> None:
    job = json.loads(sys.argv[1])
    ours = SaltModule({"path": job["root"]}, job["scratch"])
    ours.options["pillarclass_timeout"] = 300
    asker = minions_of(job["grains"])[0]
    cold, neighbours = timed(ours, asker)
    other = next(name for name in json.loads(json.dumps(neighbours)) if name != asker["id"])
    path = next(Path(job["root"], "nodes").rglob(f"{other}.yml"))
    saved = path.read_text()
    times = []
    for edit in range(EDITS):
        path.write_text(f"{saved}exports:\n  address: edit{edit}\n")
        time.sleep(SETTLE_SECONDS)
        elapsed, neighbours = timed(ours, asker)
        if not isinstance(neighbours, dict) or neighbours[other] != f"edit{edit}":
            sys.exit(f"the query missed the edit to {other}")
        times.append(elapsed)
    path.write_text(saved)
    print(json.dumps({"cold": cold, "edited": statistics.median(times), "peak": engine_peak()}))


if __name__ == "__main__":
    main()
