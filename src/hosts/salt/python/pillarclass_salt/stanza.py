"""Turns a stanza of Salt's configuration into the tree that the engine is to open."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from . import wire
from .errors import PillarclassError

_DEFAULT_PATH = "/srv/saltclass"
_DEFAULT_RECLASS_PATH = "/etc/reclass"


def options_of(name: str, stanza: object) -> dict[str, object]:
    """A stanza is a map, a list of maps, or empty."""
    options: dict[str, object] = {}
    for part in stanza if isinstance(stanza, (list, tuple)) else [stanza]:
        if isinstance(part, Mapping):
            options.update(part)
        elif part is not None:
            raise PillarclassError(f"the {name} stanza must hold options, such as `path: {_DEFAULT_PATH}`")
    return options


def tree_of(name: str, stanza: object, file_roots: object = None) -> dict[str, object]:
    """`file_roots` is for the pillar alone, where Salt's reclass adapter takes its default from there."""
    options = options_of(name, stanza)
    if name == "reclass":
        options.pop("reclass_source_path", None)
        root = _folder("inventory_base_uri", options.pop("inventory_base_uri", _first_base_root(file_roots)))
        return {"root": root, "reclass": wire.pack(options)}
    tree: dict[str, object] = {"root": _folder("path", options.pop("path", _DEFAULT_PATH))}
    # SaltClass ignores what it does not know, and its stanzas must keep working.
    if options and name == "pillarclass":
        raise PillarclassError(
            f"the pillarclass stanza takes only `path`, not `{next(iter(options))}`; settings go in pillarclass.yml"
        )
    return tree


def _first_base_root(file_roots: object) -> object:
    roots = file_roots.get("base") if isinstance(file_roots, Mapping) else None
    return roots[0] if isinstance(roots, Sequence) and roots else _DEFAULT_RECLASS_PATH


def _folder(option: str, path: object) -> str:
    if not isinstance(path, str) or not path:
        raise PillarclassError(f"`{option}` must be a folder's path")
    return os.path.abspath(os.path.expanduser(path))
