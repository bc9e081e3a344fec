"""Runs the calls on standard input as one minion, with one start of Salt, and prints their results."""

import json
import os
import sys

import salt.client
import salt.config
import salt.version

opts = salt.config.minion_config(sys.argv[1] + "/minion")
for folder in ("pki_dir", "cachedir"):
    os.makedirs(opts[folder], exist_ok=True)
caller = salt.client.Caller(mopts=opts)
results = []
for name, kwargs in json.load(sys.stdin):
    if name == "pillar.items" and salt.version.__version_info__[0] >= 3008:
        kwargs["unmask"] = True
    results.append(caller.cmd(name, **kwargs))
print(json.dumps(results))
