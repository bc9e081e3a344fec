"""Asks for a pillar over and over, while a tool flips the tree between two releases. Counts how the requests end."""

from __future__ import annotations

import itertools
import json
import subprocess
import sys

from .salt_module import SaltModule

ANSWERS_BETWEEN_DEPLOYS = 400


def main() -> None:
    job = json.loads(sys.argv[1])
    ours = SaltModule(job["stanza"], job["scratch"])
    grains = {"id": job["node"]}
    releases = []
    for command in job["deploys"]:
        subprocess.run(command, check=True)
        releases.append(ours(grains))
    if releases[0] == releases[1]:
        sys.exit("the two releases give the same pillar")

    counts = {"right": 0, "wrong": 0, "refused": 0, "deploys": 0}

    def ask() -> None:
        try:
            counts["right" if ours(grains) in releases else "wrong"] += 1
        except Exception as error:
            # The code is part of the text that Salt gets.
            counts["refused" if "error[tree-changing]" in str(error) else "wrong"] += 1

    for command in itertools.cycle(job["deploys"]):
        if counts["right"] + counts["wrong"] >= job["requests"]:
            break
        with subprocess.Popen(command) as deploy:
            while deploy.poll() is None:
                ask()
        if deploy.returncode != 0:
            sys.exit(f"{command[0]} failed")
        counts["deploys"] += 1
        for _ in range(ANSWERS_BETWEEN_DEPLOYS):
            ask()
    print(json.dumps(counts))


if __name__ == "__main__":
    main()
