"""The pillarclass roster for salt-ssh."""

import importlib
import os
import sys
import types


def targets(tgt: object, tgt_type: str = "glob", **kwargs: object) -> object:
    return _host().roster(globals(), tgt, tgt_type)


def _host() -> types.ModuleType:
    # Not at import: Salt only logs a module that fails to load, and runs states without it.
    if "pillarclass_salt" not in sys.modules:
        package = types.ModuleType("pillarclass_salt")
        package.__path__ = [os.path.abspath(os.path.join(__file__, "../../pillarclass_salt"))]
        sys.modules.setdefault("pillarclass_salt", package)
    return importlib.import_module("pillarclass_salt.host")
