"""Plays a Salt worker: compiles pillars through each named fault, and prints what each request gave."""

import concurrent.futures
import json
import os
import signal
import sys
import threading
import time

import psutil
import salt.config
import salt.loader
import salt.pillar

OPTS = salt.config.master_config(sys.argv[1] + "/master")
BACKTRACKS = "a" * 60 + "!"


def ask(minion="plain", **settings):
    """The pillar, less its metadata."""
    pillar = salt.pillar.Pillar({**OPTS, **settings}, {"id": minion}, minion, "base").compile_pillar()
    return {key: value for key, value in pillar.items() if key != "__saltclass__"}


def engines(parent=None):
    return [child for child in psutil.Process(parent).children() if "salt-engine" in " ".join(command_of(child))]


def command_of(process):
    try:
        return process.cmdline()
    except psutil.Error:
        return []


def wait_for(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return bool(condition())


def wait_until_busy(engine):
    idle = engine.cpu_times().user
    assert wait_for(lambda: engine.cpu_times().user > idle + 0.3)


def stanzas():
    tree = OPTS["master_tops"]["pillarclass"]["path"]
    forms = [{"path": tree}, [{"path": tree}], {"path": "/no/such/tree"}, {"pth": tree}, tree, {"path": None}]
    return [ask(ext_pillar=[{"pillarclass": form}]) for form in forms]


def bad_settings():
    return [ask(pillarclass_node="/no/such/node"), ask(pillarclass_node="false"), ask(pillarclass_timeout="soon")]


def killed_while_idle():
    engines()[0].kill()
    return ask()


def killed_in_a_salt_call():
    return ask("killer")


def killed_while_busy():
    engine = engines()[0]

    def kill():
        wait_until_busy(engine)
        engine.kill()
        # The request is tried once more.
        assert wait_for(lambda: set(engines()) - {engine})
        engines()[0].kill()

    killer = threading.Thread(target=kill)
    killer.start()
    outcome = ask(BACKTRACKS)
    killer.join()
    return outcome


def slow_regex():
    return {**ask(BACKTRACKS, pillarclass_timeout=0.5), "left": len(engines())}


def never_answers():
    outcome = ask(pillarclass_node=sys.argv[1] + "/../sleeper")
    return {**outcome, "left": sum("sleep" in command_of(child) for child in psutil.Process().children())}


def stopped_before_a_large_answer():
    return ask("stopper", pillarclass_timeout=5)


def salt_call_raises():
    return ask("raiser")


def endless_recursion():
    return ask("recurser")


def unsendable():
    return ask("surrogate")


def forked():
    mine = engines()
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        os.write(writing, json.dumps([ask("n1"), len(engines())]).encode())
        os._exit(0)
    own = ask("n2")
    os.waitpid(child, 0)
    return {"child": json.loads(os.read(reading, 1 << 16)), "parent": own, "kept": engines() == mine}


def threads():
    functions = salt.loader.minion_mods(OPTS, whitelist=["test"])
    ext_pillar = salt.loader.pillars(OPTS, functions)["pillarclass"]
    options = OPTS["master_tops"]["pillarclass"]
    with concurrent.futures.ThreadPoolExecutor(6) as pool:
        return list(pool.map(lambda index: ext_pillar(f"n{index}", {}, **options)["me"], range(120)))


def worker_killed():
    """With a grandchild alive, which would hold the engine's pipes open had it kept them."""
    reading, writing = os.pipe()
    worker = os.fork()
    if worker == 0:
        ask()
        grandchild = os.fork()
        if grandchild == 0:
            time.sleep(60)
            os._exit(0)
        os.write(writing, json.dumps([grandchild, engines()[0].pid]).encode())
        ask(BACKTRACKS)
        os._exit(0)
    grandchild, engine_id = json.loads(os.read(reading, 100))
    try:
        engine = psutil.Process(engine_id)
        wait_until_busy(engine)
        os.kill(worker, signal.SIGKILL)
        return wait_for(lambda: not command_of(engine))
    finally:
        os.kill(grandchild, signal.SIGKILL)
        os.kill(worker, signal.SIGKILL)
        os.waitpid(worker, 0)


ask()
print(json.dumps({name: {"outcome": globals()[name](), "next": ask()} for name in sys.argv[2:]}))
