"""The pillarclass ext_pillar."""

import importlib
import os
import sys
import types


def ext_pillar(minion_id: str, pillar: object, *args: object, **kwargs: object) -> object:
    return _host().ext_pillar("pillarclass", globals(), minion_id, pillar, [*args, kwargs])


def _host() -> types.ModuleType:
    # Not at import: Salt only logs a module that fails to load, and runs states without it.
    if "pillarclass_salt" not in sys.modules:
        package = types.ModuleType("pillarclass_salt")
        package.__path__ = [os.path.abspath(os.path.join(__file__, "../../pillarclass_salt"))]
        sys.modules.setdefault("pillarclass_salt", package)
    return importlib.import_module("pillarclass_salt.host")
