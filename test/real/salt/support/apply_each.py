"""As one minion: for each path and text on standard input, writes that file and runs state.apply."""

import json
import os
import pathlib
import sys

import salt.client
import salt.config

opts = salt.config.minion_config(sys.argv[1] + "/minion")
written = pathlib.Path(sys.argv[2])
for folder in ("pki_dir", "cachedir"):
    os.makedirs(opts[folder], exist_ok=True)
caller = salt.client.Caller(mopts=opts)
outputs = []
for path, text in json.load(sys.stdin):
    pathlib.Path(path).write_text(text)
    written.unlink(missing_ok=True)
    # Without an override, a caller that lasts would run its states with the pillar that it started with.
    result = caller.cmd("state.apply", pillar={"step": len(outputs)})
    outputs.append({"result": result, "written": written.read_text() if written.exists() else None})
print(json.dumps(outputs))
