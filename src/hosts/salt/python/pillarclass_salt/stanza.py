"""Turns a stanza of Salt's configuration into the tree that the engine is to open, as ../../request.ts describes it."""

from __future__ import annotations

import fnmatch
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

from . import wire
from .errors import PillarclassError
from .options import StanzaOptions
from .reclass_storage import storage_of
from .settings import Options

NAMES = ("pillarclass", "saltclass", "reclass")

_DEFAULT_PATH = "/srv/saltclass"
_DEFAULT_RECLASS_PATH = "/etc/reclass"
_GIT_OPTIONS = ("branch", "root", "update_interval")
_OTHER_OPTIONS = (
    "git",
    *_GIT_OPTIONS,
    "fallback",
    "environments",
    "salt_functions",
    "pillar_for_queries",
    "gpg_keydir",
    "sops_age_key_file",
    "sops_key_services",
)


@dataclass(frozen=True)
class Stanza:
    name: str
    tree: Options
    salt_functions: Sequence[str] | None

    @property
    def follows_environment(self) -> bool:
        """Whether the request's environment chooses the files."""
        return self.tree.get("branch") == "__env__" if "git" in self.tree else "__env__" in str(self.tree["root"])

    @property
    def pillar_for_queries(self) -> bool:
        return self.tree.get("pillarForQueries") is not False

    def allows(self, function: str) -> bool:
        return self.salt_functions is None or any(fnmatch.fnmatchcase(function, glob) for glob in self.salt_functions)


def read_stanza(name: str, written: object, file_roots: object = None) -> Stanza:
    """`file_roots` is for the pillar alone, where Salt's reclass adapter takes its default from there."""
    options = StanzaOptions.of(name, written)
    salt_functions = options.strings("salt_functions")
    tree: dict[str, object] = {
        "environments": options.strings("environments"),
        "pillarForQueries": options.boolean("pillar_for_queries"),
        "fallback": options.string("fallback"),
        "gpgKeydir": options.path("gpg_keydir"),
        "sopsAgeKeyFile": options.path("sops_age_key_file", "file"),
        "sopsKeyServices": options.strings("sops_key_services"),
    }
    if name == "reclass":
        tree.update(_reclass_tree(options, file_roots))
    else:
        tree.update(_source(name, options))
    # SaltClass ignores what it does not know, and its stanzas must keep working.
    if options.left and name == "pillarclass":
        raise PillarclassError(
            f"the pillarclass stanza takes only `path`, not `{next(iter(options.left))}`, apart from these: "
            f"{', '.join(_OTHER_OPTIONS)}. The tree's own settings go in pillarclass.yml"
        )
    # Here whoever can push any branch writes the templates, so they get only what the stanza grants.
    if tree.get("branch") == "__env__":
        if tree["environments"] is None:
            raise PillarclassError(
                "`branch: __env__` needs `environments`, the branches that minions may ask for, such as [base, staging]"
            )
        salt_functions = salt_functions or []
        tree["sopsKeyServices"] = tree["sopsKeyServices"] or []
    return Stanza(name, {key: value for key, value in tree.items() if value is not None}, salt_functions)


def pillar_stanzas(opts: Options) -> list[tuple[str, object]]:
    """The name and options of every ext_pillar, ours or not, in Salt's order."""
    entries = cast("list[object]", opts.get("ext_pillar") or [])
    return [item for entry in entries if isinstance(entry, Mapping) for item in entry.items()]


def top_stanzas(opts: Options) -> list[tuple[str, object]]:
    return list(cast("Options", opts.get("master_tops") or {}).items())


def our_pillar_stanzas(opts: Options) -> list[Stanza]:
    stanzas = pillar_stanzas(opts)
    return [read_stanza(name, written, opts.get("file_roots")) for name, written in stanzas if name in NAMES]


def is_same_tree(one: Stanza, other: Stanza) -> bool:
    return all(one.tree.get(key) == other.tree.get(key) for key in ("root", "git", "branch", "nodes", "classes"))


class Neighbours(NamedTuple):
    before: list[tuple[str, object]]
    after: list[tuple[str, object]]


def ext_pillars_around(opts: Options, stanza: Stanza) -> Neighbours:
    """Those around the first ext_pillar that serves the same tree: or, where none does, the first that is ours."""
    entries = pillar_stanzas(opts)
    ours = [index for index, (name, _) in enumerate(entries) if name in NAMES]
    if len(ours) > 1:
        ours = [index for index, other in zip(ours, our_pillar_stanzas(opts)) if is_same_tree(stanza, other)] or ours
    index = ours[0] if ours else len(entries)
    return Neighbours(entries[:index], entries[index + 1 :])


def is_decrypted_later(opts: Options, stanza: Stanza) -> bool:
    """Whether Salt's `gpg` ext_pillar will open the PGP messages that this stanza leaves."""
    follows = any(name == "gpg" for name, _ in ext_pillars_around(opts, stanza).after)
    return follows and "gpg" not in cast("list[str]", opts.get("exclude_ext_pillar") or [])


def _source(name: str, options: StanzaOptions) -> Options:
    url = options.string("git")
    if url is None:
        misplaced = [option for option in _GIT_OPTIONS if option in options.left]
        if misplaced and name == "pillarclass":
            raise PillarclassError(f"`{misplaced[0]}` is for a stanza with `git`")
        return {"root": options.path("path") or _DEFAULT_PATH}
    if "path" in options.left:
        raise PillarclassError(f"the {name} stanza takes `path` or `git`, not both; `root` names a folder in git")
    return options.git_source(url, default_branch=None)


def _reclass_tree(options: StanzaOptions, file_roots: object) -> Options:
    options.left.pop("reclass_source_path", None)
    root = options.path("inventory_base_uri") or _first_base_root(file_roots)
    storage = storage_of(options)
    return {"root": root, **storage, "reclass": wire.pack(options.left)}


def _first_base_root(file_roots: object) -> str:
    roots = file_roots.get("base") if isinstance(file_roots, Mapping) else None
    return os.path.abspath(str(roots[0])) if isinstance(roots, Sequence) and roots else _DEFAULT_RECLASS_PATH
