"""Builds the engine with npm, and puts it in the wheel as pillarclass/dist."""

from __future__ import annotations

import os
import shutil
import subprocess
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class EngineHook(BuildHookInterface):  # type: ignore[misc]  # hatchling is not in the linters' environment.
    def initialize(self, version: str, build_data: dict[str, dict[str, str]]) -> None:
        # The tests set this, since other tests are running from dist/ meanwhile.
        if not os.environ.get("PILLARCLASS_KEEP_DIST"):
            if shutil.which("npm") is None:
                raise SystemExit("error: building pillarclass needs Node and npm. A built wheel installs without npm.")
            subprocess.run(["node", "scripts/prepare.mjs"], cwd=self.root, check=True)
        for path in Path(self.root, "dist").iterdir():
            # The types are for the JavaScript library, and the archives are earlier results of this build.
            if path.name != "types" and path.suffix not in (".whl", ".gz"):
                build_data["force_include"][str(path)] = f"pillarclass/dist/{path.name}"
