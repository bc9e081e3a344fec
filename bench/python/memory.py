"""Prints the engine's peak size after each tenth of a long run, with an edit in each tenth and ever-new ids."""

from __future__ import annotations

import json
import sys
from pathlib import Path

from .salt_module import SaltModule, engine_peak, minions_of

NEW_ID_EVERY = 4


def main() -> None:
    job = json.loads(sys.argv[1])
    ours = SaltModule(job["stanza"], job["scratch"])
    minions = minions_of(job["grains"])
    per_tenth = job["requests"] // 10
    peaks = []
    for tenth in range(10):
        Path(job["edited"]).write_text(f"pillars:\n  linux:\n    edition: {tenth}\n")
        for number in range(tenth * per_tenth, (tenth + 1) * per_tenth):
            grains = minions[(number + tenth) % len(minions)]
            if number % NEW_ID_EVERY == 0:
                grains = {**grains, "id": f"new{number}"}
            linux = ours(grains)["linux"]
            if not isinstance(linux, dict) or (linux["owner"], linux["edition"]) != (grains["id"], tenth):
                sys.exit(f"{grains['id']} got a wrong pillar")
        peaks.append(engine_peak())
    print(json.dumps(peaks))


if __name__ == "__main__":
    main()
