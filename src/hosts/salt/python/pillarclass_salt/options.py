"""Takes options out of a stanza, and checks their types. No message holds a value, since a URL may hold a password."""

from __future__ import annotations

import os
from collections.abc import Mapping

from .errors import PillarclassError
from .settings import Options, is_seconds

_DEFAULT_UPDATE_INTERVAL = 60


class StanzaOptions:
    def __init__(self, options: Options) -> None:
        self.left = dict(options)

    @classmethod
    def of(cls, name: str, written: object) -> StanzaOptions:
        """A stanza is a map, a list of maps, or empty."""
        options: dict[str, object] = {}
        for part in written if isinstance(written, (list, tuple)) else [written]:
            if part is None:
                continue
            if not isinstance(part, Mapping):
                raise PillarclassError(f"the {name} stanza must hold options, such as `path: /srv/saltclass`")
            for option, value in part.items():
                if option in options and (option == "path" or name == "pillarclass"):
                    raise PillarclassError(f"the {name} stanza repeats `{option}`; write one stanza for each tree")
                options[option] = value
        return cls(options)

    def string(self, option: str, kind: str = "a string") -> str | None:
        if option not in self.left:
            return None
        value = self.left.pop(option)
        if not isinstance(value, str) or not value:
            raise PillarclassError(f"`{option}` must be {kind}")
        return value

    def boolean(self, option: str) -> bool | None:
        value = self.left.pop(option, None)
        if value is not None and not isinstance(value, bool):
            raise PillarclassError(f"`{option}` must be true or false")
        return value

    def path(self, option: str, kind: str = "folder") -> str | None:
        path = self.string(option, f"a {kind}'s path")
        return path and os.path.abspath(os.path.expanduser(path))

    def strings(self, option: str) -> list[str] | None:
        if option not in self.left:
            return None
        values = self.left.pop(option)
        if not isinstance(values, (list, tuple)) or not all(isinstance(value, str) for value in values):
            raise PillarclassError(f"`{option}` must be a list of strings")
        return list(values)

    def git_source(self, url: str, default_branch: str | None) -> Options:
        interval = self.left.pop("update_interval", _DEFAULT_UPDATE_INTERVAL)
        if not is_seconds(interval):
            raise PillarclassError("`update_interval` must be a number of seconds above 0")
        branch = self.string("branch") or default_branch
        return {"git": url, "branch": branch, "root": self.string("root") or ".", "updateInterval": interval}
