"""What one minion's templates can read and call."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from .settings import Options


class Function(Protocol):
    def __call__(self, *args: object, **kwargs: object) -> object: ...


Functions = Mapping[str, Function]


class Compilation(NamedTuple):
    """What Salt has made for a minion by the time it calls an ext_pillar."""

    pillar: Options
    functions: Functions


class Minion(NamedTuple):
    id: str
    grains: Options
    opts: Options
    # Salt makes one only for the minion whose pillar it is compiling. A top and a query's other nodes have none.
    compilation: Compilation | None = None
    # Whether this is the master compiling its own pillar, which needs no node.
    is_master: bool = False
