"""What one minion's templates can read and call."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Protocol, cast

from .settings import Options


class Function(Protocol):
    def __call__(self, *args: object, **kwargs: object) -> object: ...


Functions = Mapping[str, Function]


class Minion:
    """The pillar and the functions can be costly to get, so each is made only if a template needs it."""

    def __init__(
        self,
        minion_id: str,
        grains: Options,
        opts: Options,
        pillar: Options | Callable[[], Options],
        functions: Callable[[], Functions],
    ) -> None:
        self.id = minion_id
        self.sections = {"grains": grains, "opts": opts}
        if not callable(pillar):
            self.sections["pillar"] = pillar
        self._pillar = pillar
        self._make_functions = functions
        self._functions: Functions | None = None

    def section(self, name: str) -> Options:
        if name not in self.sections and callable(self._pillar):
            self.sections["pillar"] = self._pillar()
        return self.sections[name]

    def function(self, name: str) -> Function:
        """Raises `KeyError` if Salt has none of that name."""
        if self._functions is None:
            self._functions = self._make_functions()
        return self._functions[name]


def execution_modules(opts: Options, grains: Options) -> Functions:
    """A `__salt__` like the one that Salt gives an ext_pillar, for where it gives none."""
    import salt.loader

    own_opts = {**opts, "id": grains["id"], "grains": grains}
    return cast("Functions", salt.loader.minion_mods(own_opts, utils=salt.loader.utils(own_opts)))
