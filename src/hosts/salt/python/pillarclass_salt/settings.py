"""What Salt's own configuration says about pillarclass."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping
from typing import cast

from .errors import PillarclassError

Options = Mapping[str, object]

_DEFAULT_TIMEOUT = 30
_DEFAULT_SLOW = 1

# The options that shape a pillar. A test holds this list to the engine's, in pillar/master-options.ts.
PILLAR_OPTIONS = (
    "pillar_source_merging_strategy",
    "pillar_merge_lists",
    "pillar_includes_override_sls",
    "pillar_raise_on_missing",
    "renderer",
    "renderer_blacklist",
    "renderer_whitelist",
    "use_yamlloader_old",
    "jinja_env",
    "jinja_sls_env",
    "jinja_trim_blocks",
    "jinja_lstrip_blocks",
    "allow_undefined",
    "nodegroups",
    "env_order",
    "state_top",
    "ext_pillar_first",
    "decrypt_pillar",
    "decrypt_pillar_default",
    "decrypt_pillar_delimiter",
    "decrypt_pillar_renderers",
)

# The others that any template may read. None of them can hold a password, as `ext_pillar` or `gitfs_remotes` can.
_HARMLESS_OPTIONS = ("__role", "__cli", "saltenv", "pillarenv", "file_client", "test", "hash_type")


def master_options(opts: Options) -> Options:
    """Under salt-ssh, `opts` holds what the target sent, and the target must not choose what runs on the master."""
    return cast("Options", opts.get("__master_opts__") or opts)


def pillar_options(opts: Options) -> Options:
    return {name: opts[name] for name in PILLAR_OPTIONS if name in opts}


def harmless_options(opts: Options) -> Options:
    return {name: opts[name] for name in (*_HARMLESS_OPTIONS, *PILLAR_OPTIONS) if name in opts}


def salt_keydir(opts: Options) -> str:
    """Where Salt's own gpg renderer finds its keys."""
    config_dir = opts.get("config_dir") or os.path.dirname(str(opts.get("conf_file")))
    return str(opts.get("gpg_keydir") or os.path.join(str(config_dir), "gpgkeys"))


def salt_release() -> int:
    import salt.version

    return int(salt.version.__version_info__[0])


def node_of(opts: Options) -> str:
    return str(opts.get("pillarclass_node", "node"))


def timeout_of(opts: Options) -> float:
    return _seconds(opts, "pillarclass_timeout", _DEFAULT_TIMEOUT)


def slow_of(opts: Options) -> float:
    return _seconds(opts, "pillarclass_slow", _DEFAULT_SLOW)


def environment_of(opts: Options) -> str:
    """What `__env__` stands for, as in git_pillar. The minion chooses it, so the engine checks it before any use."""
    return str(opts.get("pillarenv") or opts.get("saltenv") or "base")


def is_seconds(value: object) -> bool:
    return not isinstance(value, bool) and isinstance(value, (int, float)) and 0 < value < math.inf


def _seconds(opts: Options, name: str, default: float) -> float:
    seconds = opts.get(name, default)
    if not is_seconds(seconds):
        raise PillarclassError(f"{name} must be a number of seconds above 0")
    return cast("float", seconds)
