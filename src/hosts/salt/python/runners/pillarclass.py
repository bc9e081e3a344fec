"""The pillarclass runner."""

import importlib
import os
import sys
import types


def update() -> object:
    """
    Fetch the git remotes of the pillarclass stanzas now, and return their branches and tags.

    CLI Example:

    .. code-block:: bash

        salt-run pillarclass.update
    """
    return _host().update(globals())


def _host() -> types.ModuleType:
    # Not at import: Salt only logs a module that fails to load, and runs states without it.
    if "pillarclass_salt" not in sys.modules:
        package = types.ModuleType("pillarclass_salt")
        package.__path__ = [os.path.abspath(os.path.join(__file__, "../../pillarclass_salt"))]
        sys.modules.setdefault("pillarclass_salt", package)
    return importlib.import_module("pillarclass_salt.host")
