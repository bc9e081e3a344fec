"""reclass's `yaml_git` and `mixed` storage, as one source for the nodes and one for the classes."""

from __future__ import annotations

from collections.abc import Mapping

from .errors import PillarclassError
from .options import StanzaOptions
from .settings import Options

# reclass's own defaults. Its `__env__` is the environment that the node's file names.
_DEFAULT_BRANCHES = {"nodes": "master", "classes": "__env__"}
_REFUSALS = {
    "env_overrides": "give each environment a branch of its name",
    "pubkey": "git uses its own credentials: set them up for Salt's user",
    "privkey": "git uses its own credentials: set them up for Salt's user",
    "password": "git uses its own credentials: set them up for Salt's user",
}


def storage_of(options: StanzaOptions) -> Options:
    """Takes the options that it maps. Any other storage is left for the engine to accept or refuse."""
    storage = options.left.get("storage_type")
    if storage not in ("yaml_git", "mixed"):
        return {}
    del options.left["storage_type"]
    return {part: _source(str(storage), part, options.left.pop(f"{part}_uri", None)) for part in _DEFAULT_BRANCHES}


def _source(storage: str, part: str, written: object) -> Options:
    if not isinstance(written, Mapping):
        raise PillarclassError(f"with `storage_type: {storage}`, `{part}_uri` must be a dictionary")
    uri = StanzaOptions({option: value for option, value in written.items() if value is not None})
    kind = uri.string("storage_type") if storage == "mixed" else storage
    if kind == "yaml_fs":
        source: Options = {"root": _required(uri.path("uri"), part, "uri")}
    elif kind == "yaml_git":
        source = uri.git_source(_required(uri.string("repo"), part, "repo"), _DEFAULT_BRANCHES[part])
    else:
        raise PillarclassError(f"the `storage_type` of `{part}_uri` must be yaml_fs or yaml_git")
    if part == "nodes" and source.get("branch") == "__env__":
        raise PillarclassError("the `branch` of `nodes_uri` cannot be `__env__`")
    # These only say where reclass keeps its own clone.
    for option in uri.left.keys() - {"cache_dir", "lock_dir"}:
        remedy = f"; {_REFUSALS[option]}" if option in _REFUSALS else ""
        raise PillarclassError(f"`{option}` in `{part}_uri` is not supported{remedy}")
    return source


def _required(value: str | None, part: str, option: str) -> str:
    if value is None:
        raise PillarclassError(f"`{part}_uri` needs `{option}`")
    return value
