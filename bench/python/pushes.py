"""Moves a branch through some commits, and times the first request that each one serves."""

from __future__ import annotations

import json
import statistics
import subprocess
import sys
import time

from .salt_module import SaltModule, engine_peak

PATIENCE = 120


def main() -> None:
    job = json.loads(sys.argv[1])
    ours = SaltModule(job["stanza"], job["scratch"])
    times = []
    for push in range(job["pushes"]):
        subprocess.run(["git", "-C", job["root"], "update-ref", "refs/heads/main", f"push-{push}"], check=True)
        deadline = time.monotonic() + PATIENCE
        while True:
            start = time.perf_counter()
            if ours({"id": "web"})["push"] == push:
                break
            if time.monotonic() > deadline:
                sys.exit("a push was never served")
            time.sleep(0.1)
        times.append((time.perf_counter() - start) * 1000)
    # The first request also waited for the clone.
    print(json.dumps({"time": statistics.median(times[1:]), "peak": engine_peak()}))


if __name__ == "__main__":
    main()
