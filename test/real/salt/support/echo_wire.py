"""Reads the engine's lines as the host does, and writes each value back as the host would send it."""

import importlib
import json
import sys

task = json.load(sys.stdin)
sys.path.insert(0, task["modules"])
wire = importlib.import_module("pillarclass_salt.wire")
for line in task["lines"]:
    sys.stdout.buffer.write(wire.encode({"value": wire.pack(wire.decode(line.encode())["args"])}))
