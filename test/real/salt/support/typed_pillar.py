"""Prints the repr of a minion's pillar.items, and of the YAML on standard input. JSON would hide the keys' types."""

import json
import sys

import salt.client
import salt.config
import salt.utils.yaml
import salt.version


def plain(value):
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list) else value


caller = salt.client.Caller(mopts=salt.config.minion_config(sys.argv[1] + "/minion"))
unmask = {"unmask": True} if salt.version.__version_info__[0] >= 3008 else {}
sides = [caller.cmd("pillar.items", **unmask), salt.utils.yaml.safe_load(sys.stdin.read())]
print(json.dumps([repr(plain(side)) for side in sides]))
