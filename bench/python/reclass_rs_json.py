"""Prints the nodes named, or all, of the tree in the working folder. reclass-rs has no command of its own."""

import json
import os
import sys

import reclass_rs

CONFIG = "reclass-config.yml"

if os.path.exists(CONFIG):
    reclass = reclass_rs.Reclass.from_config_file(".", CONFIG)
else:
    reclass = reclass_rs.Reclass(inventory_path=".")
# inventory() runs on every core.
nodes = {name: reclass.nodeinfo(name) for name in sys.argv[1:]} or reclass.inventory().nodes
# In the form of reclass's own --inventory.
sys.stdout.write(json.dumps({"nodes": {name: node.as_dict() for name, node in nodes.items()}}, separators=(",", ":")))
