"""The grains that the master has cached for its minions."""

from __future__ import annotations

import functools
import os
from collections.abc import Sequence
from typing import Protocol, cast

from .settings import Options, salt_release


class _Cache(Protocol):
    def fetch(self, bank: str, key: str) -> Options | None: ...

    def list(self, bank: str) -> Sequence[str]: ...


class Peers:
    """Lasts for one request."""

    def __init__(self, opts: Options) -> None:
        self._opts = opts
        self._has_grains_bank = salt_release() >= 3008

    def grains(self, minion_id: str) -> Options:
        return {**(self._cached_grains(minion_id) or {}), "id": minion_id}

    def stamps(self, minion_ids: Sequence[str]) -> list[str | None]:
        """For each, text that changes when its cached grains may have. None where only reading them can tell."""
        if not self._opts.get("minion_data_cache"):
            return ["" for _ in minion_ids]
        if self._opts.get("cache", "localfs") != "localfs":
            return [None for _ in minion_ids]
        bank, suffix = ("grains", ".p") if self._has_grains_bank else ("minions", "/data.p")
        folder = f"{self._opts['cachedir']}/{bank}/"
        return [_stamp(folder + minion_id + suffix) for minion_id in minion_ids]

    def cached_ids(self) -> Sequence[str]:
        return self._cache.list("grains" if self._has_grains_bank else "minions")

    def _cached_grains(self, minion_id: str) -> Options | None:
        if not self._opts.get("minion_data_cache"):
            return None
        if self._has_grains_bank:
            return self._cache.fetch("grains", minion_id)
        return cast("Options | None", (self._cache.fetch(f"minions/{minion_id}", "data") or {}).get("grains"))

    @functools.cached_property
    def _cache(self) -> _Cache:
        if self._opts.get("cache", "localfs") == "localfs":
            return _folder_cache(str(self._opts["cachedir"]))
        return _open_cache(self._opts)


def _open_cache(opts: Options) -> _Cache:
    import salt.cache

    # Not `salt.cache.factory`, whose copy in memory could be older than the stamp.
    return cast("_Cache", salt.cache.Cache(opts))


@functools.lru_cache(maxsize=1)
def _folder_cache(cachedir: str) -> _Cache:
    """Kept, since loading the driver takes longer than a request. It holds no data and no connection."""
    import salt.config

    return _open_cache({**salt.config.DEFAULT_MASTER_OPTS, "cachedir": cachedir, "extension_modules": ""})


def _stamp(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_ino} {status.st_ctime_ns}"
