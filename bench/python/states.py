"""Times Salt's compiler on some minions' states and file templates, and then a command, with its peak memory."""

from __future__ import annotations

import json
import resource
import runpy
import subprocess
import sys
import time
from pathlib import Path

ORACLE = Path(__file__).parents[2] / "test/real/salt-states/oracle.py"


def main() -> None:
    job = json.loads(sys.argv[1])
    start = time.perf_counter()
    subprocess.run(job["command"], check=True, stdout=subprocess.DEVNULL)
    ours = time.perf_counter() - start
    # Linux counts in kibibytes, and macOS in bytes.
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)

    oracle = runpy.run_path(str(ORACLE))
    oracle["seal"]()
    tasks = json.loads(Path(job["tasks"]).read_text())
    # The first compile imports Salt's modules, which a running minion has done already.
    oracle["compile_minion"](**tasks[0])
    start = time.perf_counter()
    results = [oracle["compile_minion"](**task) for task in tasks]
    each = (time.perf_counter() - start) / len(tasks)
    print(json.dumps({"oursMs": ours * 1000, "peak": peak, "saltMs": each * 1000, "results": results}))


if __name__ == "__main__":
    main()
