"""For `pillarclass salt install`: prints the YAML on standard input as Salt's own loader reads it."""

import json
import os
import sys

import salt.utils.yaml

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
from pillarclass_salt import wire

if __name__ == "__main__":
    print(json.dumps({"value": wire.pack(salt.utils.yaml.safe_load(sys.stdin.buffer.read().decode("utf-8")))}))
