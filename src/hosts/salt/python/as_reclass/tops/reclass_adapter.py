"""Answers a master_tops stanza named `reclass`. It has the file name of the built-in adapter, to hide that one."""

import importlib
import os
import sys
import types

__virtualname__ = "reclass"


def __virtual__() -> str:
    return __virtualname__


def top(**kwargs: object) -> object:
    return _host().top("reclass", globals(), kwargs)


def _host() -> types.ModuleType:
    # Not at import: Salt only logs a module that fails to load, and runs states without it.
    if "pillarclass_salt" not in sys.modules:
        package = types.ModuleType("pillarclass_salt")
        package.__path__ = [os.path.abspath(os.path.join(__file__, "../../../pillarclass_salt"))]
        sys.modules.setdefault("pillarclass_salt", package)
    return importlib.import_module("pillarclass_salt.host")
