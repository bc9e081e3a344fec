"""The `salt.loader` entry point, which tells Salt where our modules are.

It is outside the package, because salt-ssh copies the whole package of every entry point to each of its targets.
The targets need none of ours, and Salt skips a folder that is not there.
"""

from __future__ import annotations

import os


def module_dirs() -> dict[str, list[str]]:
    modules = os.path.join(os.path.dirname(__file__), "pillarclass", "dist", "salt")
    return {kind: [os.path.join(modules, kind)] for kind in ("pillar", "tops", "runners", "roster")}
