"""For the tools that stand in for a master or a masterless minion."""

from __future__ import annotations

import copy
import os
from types import FunctionType
from typing import cast

import salt.config
import salt.loader
import salt.pillar
import salt.utils.verify

from .peers import Peers
from .settings import Options


class Site:
    def __init__(self, config_dir: str, role: str, environment: str | None) -> None:
        """Run as root, this becomes Salt's user: what only root can read would pass here, and fail in Salt."""
        path = os.path.join(config_dir, role)
        self.is_masterless = role != "master"
        if self.is_masterless:
            self.opts = {**salt.config.minion_config(path), "file_client": "local"}
        else:
            self.opts = dict(salt.config.master_config(path))
        if environment is not None:
            self.opts["pillarenv"] = environment
        if os.getuid() == 0:
            salt.utils.verify.check_user(self.opts["user"])
        self.peers = Peers(self.opts)

    def module(self, key: str, name: str) -> Options | None:
        """The globals of the module that Salt's own loader finds for a stanza under `ext_pillar` or `master_tops`."""
        loader = salt.loader.pillars(self.opts, {}) if key == "ext_pillar" else salt.loader.tops(self.opts)
        return cast("FunctionType", loader[name]).__globals__ if name in loader else None

    def grains(self, minion_id: str) -> Options:
        if self.is_masterless:
            return {**salt.loader.grains(self.opts), "id": minion_id}
        return self.peers.grains(minion_id)

    def pillar_errors(self, grains: Options) -> list[str]:
        """Compiles the whole pillar as Salt would. Gives the first line of each error, as more may quote a file."""
        try:
            pillar = self._compile(grains)
        except KeyError:
            # On a busy machine, Salt 3008's loader can fail to load one of its own matchers.
            # A loader remembers that, so the second try has a new compiler.
            pillar = self._compile(grains)
        errors = cast("list[object]", pillar.get("_errors", []))
        return [str(error).strip().partition("\n")[0] for error in errors]

    def _compile(self, grains: Options) -> Options:
        # Salt writes into the options, and one minion's grains would show through the next one's.
        compiler = salt.pillar.Pillar(copy.deepcopy(self.opts), dict(grains), grains["id"], self.opts.get("saltenv"))
        try:
            return cast("Options", compiler.compile_pillar())
        finally:
            compiler.destroy()
