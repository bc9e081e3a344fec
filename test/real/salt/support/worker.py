"""Plays one Salt worker, with no daemon: each line of input names a function here, and gets its result."""

import concurrent.futures
import gc
import json
import logging
import os
import pathlib
import select
import signal
import sys
import time
import traceback

import psutil
import salt.cache
import salt.config
import salt.loader
import salt.pillar
import salt.roster
import salt.version

OPTS = salt.config.master_config(sys.argv[1] + "/master")
LOG = []


class Collector(logging.Handler):
    def emit(self, record):
        LOG.append(record.getMessage())


def log():
    lines = LOG.copy()
    LOG.clear()
    return lines


def pillar(minion, settings, request):
    grains = {**request.pop("grains", {}), "id": minion}
    return salt.pillar.Pillar(
        {**OPTS, **settings}, grains, minion, request.pop("saltenv", None), **request
    ).compile_pillar()


def ext_pillar(minion, name, stanza, settings):
    """Our module alone, which takes a hundredth of the time."""
    module = PILLARS[name].__globals__
    opts = {**OPTS, **settings}
    fake = {"__opts__": opts, "__grains__": {**opts.get("grains", {}), "id": minion}, "__salt__": FUNCTIONS}
    try:
        return module["_host"]().ext_pillar(name, fake, minion, opts.get("pillar", {}), stanza)
    except Exception as error:
        return {"_errors": [str(error)]}


def top(minion, settings, sent):
    tops = salt.loader.tops({**OPTS, **settings})
    return tops["pillarclass"](opts={**sent, "id": minion}, grains=sent.get("grains", {}))


def roster(target, settings):
    return salt.roster.Roster({**OPTS, **settings}, "pillarclass").targets(target, "glob")


def cache_grains(minion, grains):
    cache = salt.cache.Cache(OPTS)
    if salt.version.__version_info__[0] >= 3008:
        cache.store("grains", minion, grains)
    else:
        cache.store(f"minions/{minion}", "data", {"grains": grains})


def cache_mine(minion, mine):
    bank, key = ("mine", minion) if salt.version.__version_info__[0] >= 3008 else (f"minions/{minion}", "mine")
    salt.cache.Cache(OPTS).store(bank, key, mine)
    accepted = pathlib.Path(OPTS["pki_dir"], "minions")
    accepted.mkdir(parents=True, exist_ok=True)
    (accepted / minion).write_text("a key")


def pillars_in_threads(requests, settings):
    with concurrent.futures.ThreadPoolExecutor(len(requests)) as pool:
        return list(pool.map(lambda request: pillar(request[0], settings, request[1]), requests))


def pillar_during_import(minion, settings, request, folder):
    """Another thread is half way through importing `slow` when the request begins."""
    sys.path.append(folder)
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        pool.submit(__import__, "slow")
        while "slow" not in sys.modules:
            time.sleep(0.01)
        return pillar(minion, settings, request)


def lose_what_windows_lacks():
    del os.fork, os.register_at_fork, os.set_blocking, select.poll, signal.SIGKILL, signal.alarm
    sys.modules["fcntl"] = None


def option_names():
    return PILLARS["pillarclass"].__globals__["_host"]() and sys.modules["pillarclass_salt.settings"].PILLAR_OPTIONS


def leftovers():
    """What a request must not leave behind: a runner's MasterMinion, or a fork."""
    minions = [item for item in gc.get_objects() if type(item).__name__ == "MasterMinion"]
    forks = [child for child in psutil.Process().children() if "salt-engine" not in " ".join(child.cmdline())]
    return {"minions": len(minions), "forks": len(forks)}


def count_calls(module, owner, name):
    """From now on, each call of that method is a line of the log."""
    holder = getattr(sys.modules[module], owner)
    original = getattr(holder, name)

    def counted(*args, **kwargs):
        LOG.append(f"called {name}")
        return original(*args, **kwargs)

    setattr(holder, name, counted)


logging.getLogger("pillarclass_salt").addHandler(Collector())
FUNCTIONS = salt.loader.minion_mods(OPTS, whitelist=["test", "own"])
PILLARS = salt.loader.pillars(OPTS, FUNCTIONS)
for line in sys.stdin:
    name, *args = json.loads(line)
    try:
        reply = {"value": globals()[name](*args)}
    except Exception:
        reply = {"raised": traceback.format_exc()}
    print(json.dumps(reply, default=repr), flush=True)
