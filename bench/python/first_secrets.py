"""Times one minion's first request to a new engine, and Salt's gpg renderer on the same values."""

from __future__ import annotations

import json
import sys

from .salt_module import SaltModule
from .salt_peers import gpg
from .warm import timed


def main() -> None:
    job = json.loads(sys.argv[1])
    times: list[float] = []
    grains = {"id": job["id"]}
    ours = timed(SaltModule(job["stanza"], job["scratch"]), grains, times)
    theirs = timed(gpg(job["root"], job["scratch"]), grains, times)
    agree = isinstance(ours, dict) and isinstance(theirs, dict) and ours["passwords"] == theirs["passwords"]
    print(json.dumps({"ours": times[0], "theirs": times[1], "agree": agree}))


if __name__ == "__main__":
    main()
