"""
A copy of this process, for work that would change it.

All of Salt's loaders share their modules, and each new one overwrites those modules' `__opts__`. Had we compiled
another minion's pillar here, the ext_pillars after ours would match on that minion's grains, and hand its secrets to
the one that asked. Putting the options back afterwards would not protect the requests of other threads.
"""

from __future__ import annotations

import _imp
import asyncio
import contextlib
import gc
import logging
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import NoReturn, cast

from .errors import PillarclassError
from .process import DeadlineError
from .settings import Options

log = logging.getLogger(__name__)

_LONGEST_WAIT = 24 * 3600


class Fork:
    """It lasts for one request at most, since it holds copies of all the worker's sockets."""

    def __init__(self, answer: Callable[[Options], Options], deadline: float) -> None:
        self._deadline = deadline
        self._pipe, theirs = multiprocessing.Pipe()
        with theirs:
            self._pid = self._fork_between_imports()
            if self._pid == 0:
                self._serve(theirs, answer)

    def ask(self, question: Options) -> Options:
        try:
            self._pipe.send(question)
            if not self._pipe.poll(self._seconds_left()):
                raise DeadlineError
            return cast("Options", self._pipe.recv())
        except (EOFError, OSError):
            raise PillarclassError("the process that ran Salt's functions ended early; see Salt's log") from None

    def stop(self) -> None:
        self._pipe.close()
        with contextlib.suppress(ProcessLookupError, ChildProcessError):
            os.kill(self._pid, signal.SIGKILL)
            os.waitpid(self._pid, 0)

    def _fork_between_imports(self) -> int:
        """
        Only this thread lives on in the copy. A module that another was importing would stay locked there, and half
        made. No import can begin while we hold Python's own import lock, so we look and fork under it.
        """
        locks = sys.modules["importlib._bootstrap"]._module_locks
        while self._seconds_left() > 0:
            _imp.acquire_lock()
            try:
                if all(getattr(lock(), "owner", None) is None for lock in list(locks.values())):
                    return os.fork()
            finally:
                _imp.release_lock()
            time.sleep(0.002)
        self._pipe.close()
        raise DeadlineError

    def _seconds_left(self) -> float:
        return min(max(self._deadline - time.monotonic(), 0), _LONGEST_WAIT)

    def _serve(self, pipe: Connection[Options, Options], answer: Callable[[Options], Options]) -> NoReturn:
        try:
            # The worker's garbage, its event loop and its signal handlers would all act on the worker's own sockets.
            gc.freeze()
            asyncio.set_event_loop(asyncio.new_event_loop())
            signal.set_wakeup_fd(-1)
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM):
                signal.signal(number, signal.SIG_DFL)
            # This ends a copy that is busy when its worker is killed.
            signal.alarm(int(self._seconds_left()) + 2)
            self._pipe.close()
            while True:
                pipe.send(answer(pipe.recv()))
        except (EOFError, BrokenPipeError):
            pass
        except Exception:
            log.exception("pillarclass: Salt failed while it worked for a template")
        finally:
            os._exit(0)
