"""A comparison must not run whatever a tree names. These stand in for Salt's functions and renderers, and allow few."""

from __future__ import annotations

import copy
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NoReturn, Protocol, cast

import salt.loader

PURE_FUNCTIONS = (
    *("grains.get", "grains.filter_by", "grains.item", "grains.items", "grains.has_value", "grains.equals"),
    *("pillar.get", "pillar.item", "pillar.filter_by", "pillar.file_exists", "config.get", "config.option"),
    *("match.glob", "match.pcre", "match.list", "match.grain", "match.grain_pcre", "match.pillar"),
    *("match.pillar_pcre", "match.ipcidr", "match.compound", "match.filter_by", "match.search_by", "match.ifelse"),
    *("defaults.merge", "defaults.update", "defaults.deepcopy", "slsutil.merge", "slsutil.merge_all", "slsutil.update"),
    *("slsutil.serialize", "slsutil.deserialize", "slsutil.boolstr"),
    *("slsutil.renderer", "slsutil.file_exists", "slsutil.dir_exists", "slsutil.findup"),
    *("file.file_exists", "file.directory_exists", "file.join", "file.dirname", "file.basename", "file.normpath"),
    *("hashutil.digest", "hashutil.md5_digest", "hashutil.sha256_digest", "hashutil.sha512_digest"),
    *("hashutil.hmac_compute", "hashutil.hmac_signature", "hashutil.base64_b64encode", "hashutil.base64_b64decode"),
    *("hashutil.base64_encodestring", "hashutil.base64_decodestring"),
    *("log.debug", "log.info", "log.warning", "log.error", "log.critical", "log.exception"),
)
READS_A_PATH = ("slsutil.renderer", "file.file_exists", "file.directory_exists")
RENDERERS = ("jinja", "yaml", "json", "gpg")
RENDER = "pillarclass.render"

# A call that the other side made, and had an answer for: its `name`, `args`, `kwargs` and what it `returns`.
Call = Mapping[str, object]


class Function(Protocol):
    def __call__(self, *args: object, **kwargs: object) -> object: ...


def refusal(name: str) -> Function:
    def refuse(*_args: object, **_kwargs: object) -> NoReturn:
        raise RuntimeError(f"{name} is not run in a comparison")

    return refuse


def with_no_url(render: Function) -> Function:
    """`slsutil.renderer` would download a file that is named by its URL."""

    def guarded(*args: object, **kwargs: object) -> object:
        path = str(args[0] if args else kwargs.get("path") or "")
        is_remote = "://" in path and not path.startswith(("salt://", "file://"))
        return (refusal("slsutil.renderer with a URL") if is_remote else render)(*args, **kwargs)

    return guarded


def with_master_paths(function: Function, folders: Mapping[str, str]) -> Function:
    """Leads a path of the master into the tree, as the setting master_paths does. Inner folders come first."""

    def local(path: object) -> object:
        for on_master, here in folders.items():
            if isinstance(path, str) and Path(path).is_relative_to(on_master) and not Path(path).is_relative_to(here):
                return here + path.removeprefix(on_master.rstrip("/"))
        return path

    def led(*args: object, **kwargs: object) -> object:
        named = {key: local(value) if key == "path" else value for key, value in kwargs.items()}
        return function(*map(local, args[:1]), *args[1:], **named)

    return led


class Functions:
    """Stands for __salt__, in both of its spellings: salt["grains.get"] and salt.grains.get."""

    def __init__(
        self,
        loader: salt.loader.LazyLoader,
        allowed: Collection[str],
        calls: Sequence[Call],
        master_paths: Mapping[str, str] | None = None,
    ) -> None:
        self._master_paths = master_paths or {}
        self._loader = loader
        self._allowed = allowed
        self._calls = calls

    def __contains__(self, name: str) -> bool:
        return name in self._allowed or any(call["name"] == name for call in self._calls)

    def __getitem__(self, name: str) -> Function:
        def answered(*args: object, **kwargs: object) -> object:
            for call in self._calls:
                # An entry with no arguments answers every call of its function.
                fits = "args" not in call or (call["args"], call["kwargs"]) == (_listed(args), _listed(kwargs))
                if call["name"] == name and fits:
                    return copy.deepcopy(call["returns"])
            return self._own(name)(*args, **kwargs)

        return answered if any(call["name"] == name for call in self._calls) else self._own(name)

    def __getattr__(self, module: str) -> object:
        if module.startswith("_"):
            raise AttributeError(module)
        return _Module(self, module)

    def _own(self, name: str) -> Function:
        if name not in self._allowed:
            return refusal(name)
        function = cast("Function", self._loader[name])
        if name in READS_A_PATH:
            function = with_master_paths(function, self._master_paths)
        return with_no_url(function) if name == "slsutil.renderer" else function


class _Module:
    def __init__(self, functions: Functions, name: str) -> None:
        self._functions = functions
        self._name = name

    def __getattr__(self, function: str) -> object:
        if function.startswith("_"):
            raise AttributeError(function)
        return self._functions[f"{self._name}.{function}"]


class Renderers:
    """Salt's own renderer_whitelist would skip a `#!py` file in silence."""

    def __init__(self, loader: salt.loader.LazyLoader, functions: Functions, calls: Sequence[Call]) -> None:
        loader._dict.pack["__salt__"] = functions
        self._loader = loader
        self._rendered = {
            cast("Call", call["kwargs"])["sls"]: call["returns"] for call in calls if call["name"] == RENDER
        }

    def __getitem__(self, name: str) -> object:
        def answered(_text: object, _saltenv: object = None, sls: object = None, **_context: object) -> object:
            return copy.deepcopy(self._rendered[sls]) if sls in self._rendered else refusal(f"the renderer {name}")()

        return self._loader[name] if name in RENDERERS else answered

    def get(self, name: str) -> object:
        return self[name]


def _listed(value: object) -> object:
    """The wire has no tuples."""
    if isinstance(value, Mapping):
        return {key: _listed(item) for key, item in value.items()}
    return [_listed(item) for item in value] if isinstance(value, (list, tuple)) else value
