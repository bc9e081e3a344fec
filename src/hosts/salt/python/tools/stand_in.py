"""What the tools share: a master or a masterless minion that is not running, and the way to print to the command."""

from __future__ import annotations

import copy
import json
import os
import sys
from collections.abc import Callable
from types import FunctionType
from typing import cast

import salt.config
import salt.loader
import salt.pillar
import salt.utils.minions
import salt.utils.verify
from pillarclass_salt.peers import Peers
from pillarclass_salt.settings import Options, pillar_options


def emit(message: Options) -> None:
    print(json.dumps(message), file=sys.__stdout__, flush=True)


def read_task() -> Options:
    """The first line of input. From here on, whatever a Salt module prints goes to standard error."""
    sys.stdout = sys.stderr
    return cast("Options", json.loads(sys.stdin.readline()))


def errors_in(pillar: Options) -> list[str]:
    """The first line of each error, since the rest may quote a file."""
    return [str(error).strip().partition("\n")[0] for error in cast("list[object]", pillar.get("_errors", []))]


class StandIn:
    def __init__(self, task: Options, becomes_salts_user: bool = True) -> None:
        """Run as root, this becomes Salt's user: what only root can read would pass here, and fail in Salt."""
        path = os.path.join(str(task["configDir"]), str(task["role"]))
        self.is_masterless = task["role"] != "master"
        if self.is_masterless:
            self.opts = {**salt.config.minion_config(path), "file_client": "local"}
        else:
            self.opts = dict(salt.config.master_config(path))
        self.pillar_options = {**pillar_options(self.opts), "pillarenv": self.opts.get("pillarenv")}
        if task.get("environment") is not None:
            self.opts["pillarenv"] = task["environment"]
        if becomes_salts_user and os.getuid() == 0:
            salt.utils.verify.check_user(self.opts["user"])
        self._peers = Peers(self.opts)

    def module(self, key: str, name: str) -> Options | None:
        """The globals of the module that Salt's own loader finds for a stanza under `ext_pillar` or `master_tops`."""
        loader = salt.loader.pillars(self.opts, {}) if key == "ext_pillar" else salt.loader.tops(self.opts)
        return cast("FunctionType", loader[name]).__globals__ if name in loader else None

    def minions(self) -> list[str]:
        """Those that have an accepted key, or cached grains, as a target of salt-ssh does."""
        if self.is_masterless:
            return [str(self.opts["id"])]
        accepted = salt.utils.minions.CkMinions(self.opts).check_minions("*")["minions"]
        # Orchestration leaves the master's own grains in the cache.
        return sorted({*accepted, *(set(self._peers.cached_ids()) - {self.opts["id"]})})

    def grains(self, minion_id: str) -> Options:
        if self.is_masterless:
            return {**salt.loader.grains(self.opts), "id": minion_id}
        return self._peers.grains(minion_id)

    def compile(self, grains: Options, watch: Callable[[salt.pillar.Pillar], None] | None = None) -> Options:
        """The whole pillar, as Salt would compile it. `watch` is handed the compiler first."""
        # Salt writes into the options, and one minion's grains would show through the next one's.
        compiler = salt.pillar.Pillar(
            copy.deepcopy(self.opts),
            dict(grains),
            grains["id"],
            self.opts.get("saltenv"),
            pillarenv=self.opts.get("pillarenv"),
        )
        try:
            if watch:
                watch(compiler)
            return cast("Options", compiler.compile_pillar())
        finally:
            compiler.destroy()
