"""Asks the test's master for a top as the configured minion, with options that hold another id."""

import json
import os
import sys

import salt.channel.client
import salt.config

opts = salt.config.minion_config(sys.argv[1] + "/minion")
os.makedirs(opts["pki_dir"], exist_ok=True)
opts["master_uri"] = f"tcp://127.0.0.1:{opts['master_port']}"
opts["master_ip"] = "127.0.0.1"
claim = {"id": sys.argv[2], "grains": {"id": sys.argv[2]}}
with salt.channel.client.ReqChannel.factory(opts) as channel:
    print(json.dumps(channel.send({"cmd": "_master_tops", "id": opts["id"], "opts": claim})))
