"""Serves the same minions from each branch, and prints the engine's peak size."""

from __future__ import annotations

import json
import sys

from .salt_module import SaltModule, engine_peak, minions_of


def main() -> None:
    job = json.loads(sys.argv[1])
    ours = SaltModule(job["stanza"], job["scratch"])
    minions = minions_of(job["grains"])[: job["most"]]
    for branch in job["branches"]:
        ours.options["pillarenv"] = branch
        for grains in minions:
            if ours(grains).get("branch") != branch:
                sys.exit(f"{grains['id']} did not get the pillar of {branch}")
    print(json.dumps(engine_peak()))


if __name__ == "__main__":
    main()
