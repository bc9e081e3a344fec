"""
For `pillarclass salt record --states`: runs Salt functions on the minions.

After the task, each line of input is one call with the minions to make it on. Each is answered by one line, with an
`answers` entry for every minion that replied: its `value`, or nothing where the function failed.
"""

from __future__ import annotations

import logging
import os
import re
import sys
from collections.abc import Callable
from typing import cast

import salt.client

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
from pillarclass_salt import wire
from pillarclass_salt.settings import Options
from tools.stand_in import StandIn, emit, read_task

Ask = Callable[[list[str], str, list[object], Options], Options]

# A minion sends a failure as text. Its return code does not tell, since `cmd.run` sets one beside a sound answer.
FAILURE = re.compile(r"ERROR[: ]|The minion function caused an exception|Passed invalid arguments|Command required for")


def through_master(opts: Options) -> Ask:
    client = salt.client.get_local_client(mopts=opts)

    def answer_in(name: str, reply: Options) -> Options:
        value = reply.get("ret")
        is_failure = isinstance(value, str) and (FAILURE.match(value) or value.startswith(f"'{name}' is not available"))
        return {} if is_failure and reply.get("retcode") != 0 else {"value": wire.pack(value)}

    def ask(minions: list[str], name: str, args: list[object], kwargs: Options) -> Options:
        replies = client.cmd(minions, name, args, tgt_type="list", kwarg=kwargs, full_return=True)
        return {
            minion: answer_in(name, reply)
            for minion, reply in replies.items()
            if isinstance(reply, dict) and "ret" in reply and reply.get("out") != "no_return"
        }

    return ask


def on_this_minion(opts: Options) -> Ask:
    caller = salt.client.Caller(mopts=opts)

    def ask(minions: list[str], name: str, args: list[object], kwargs: Options) -> Options:
        try:
            return {minions[0]: {"value": wire.pack(caller.sminion.functions[name](*args, **kwargs))}}
        except Exception:
            return {minions[0]: {}}

    return ask


def main() -> None:
    logging.disable(logging.CRITICAL)
    site = StandIn(read_task())
    ask = on_this_minion(site.opts) if site.is_masterless else through_master(site.opts)
    emit({"ready": True})
    for line in sys.stdin:
        call = wire.decode(line.encode())
        minions, args = cast("list[str]", call["minions"]), cast("list[object]", call["args"])
        emit({"answers": ask(minions, str(call["name"]), args, cast("Options", call["kwargs"]))})


if __name__ == "__main__":
    main()
