"""Prints the nodes named, or all, of the tree in the working folder. reclass-rs has no command of its own."""

import json
import sys

import reclass_rs

reclass = reclass_rs.Reclass(inventory_path=".")
# inventory() runs on every core.
nodes = {name: reclass.nodeinfo(name) for name in sys.argv[1:]} or reclass.inventory().nodes
sys.stdout.write(json.dumps({name: node.as_dict() for name, node in nodes.items()}, separators=(",", ":")))
