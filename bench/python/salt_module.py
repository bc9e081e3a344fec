"""Calls the built Salt module as a master's worker does. Each script here takes a job, and prints a result, as JSON."""

from __future__ import annotations

import contextlib
import json
import os
import runpy
import sys
from collections.abc import Mapping
from pathlib import Path

import salt.config

Data = Mapping[str, object]

DIST = Path(__file__).parents[2] / "dist"

# The size of a real minion's. Salt's own would differ from machine to machine, and look names up in DNS.
_COMMON_GRAINS = {
    **{f"fact_{index}": f"value of fact {index}" for index in range(80)},
    "cpu_flags": [f"flag_{index}" for index in range(120)],
    "ip_interfaces": {f"eth{index}": [f"192.0.2.{index}", f"2001:db8::{index}"] for index in range(6)},
    "osrelease_info": (24, 4),
}


def master_options(scratch: str) -> dict[str, object]:
    local = {"id": "master", "master": "127.0.0.1", "interface": "127.0.0.1"}
    return {**salt.config.DEFAULT_MASTER_OPTS, **local, "cachedir": scratch, "pki_dir": scratch}


def minions_of(grains_file: str) -> list[Data]:
    """The grains of each minion, which hold its id."""
    by_id = json.loads(Path(grains_file).read_text())
    return [{**_COMMON_GRAINS, **grains, "id": minion_id} for minion_id, grains in by_id.items()]


class SaltModule:
    def __init__(self, stanza: Data, scratch: str, dist: Path = DIST) -> None:
        self._ext_pillar = runpy.run_path(str(dist / "salt/pillar/pillarclass.py"))["ext_pillar"]
        self._stanza = stanza
        self.options = master_options(scratch)

    def __call__(self, grains: Data) -> Data:
        self._ext_pillar.__globals__.update(__opts__=self.options, __grains__=grains, __salt__={})
        pillar: Data = self._ext_pillar(grains["id"], {}, self._stanza)
        return pillar


def engine_peak() -> int:
    """The most bytes that the engine, which is this process's only child, has held."""
    for path in Path("/proc").glob("[0-9]*/status"):
        with contextlib.suppress(OSError):
            status = dict(line.split(":", 1) for line in path.read_text().splitlines())
            if int(status["PPid"]) == os.getpid():
                return int(status["VmHWM"].split()[0]) * 1024
    sys.exit("no engine shows in /proc: memory is measured on Linux only")
