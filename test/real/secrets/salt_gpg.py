"""Gives what Salt's own gpg renderer makes of each string."""

import json
import sys

import salt.renderers.gpg as renderer

request = json.load(sys.stdin)
renderer.__salt__ = {"config.get": lambda _: request["keydir"]}
renderer.__opts__ = {"gpg_decrypt_must_succeed": True}
json.dump(renderer.render(request["texts"]), sys.stdout)
