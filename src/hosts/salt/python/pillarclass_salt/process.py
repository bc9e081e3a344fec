"""One engine process, and the pipes to it. Nothing here waits past a deadline."""

from __future__ import annotations

import contextlib
import io
import logging
import os
import re
import select
import subprocess
import time

from .errors import PillarclassError

log = logging.getLogger(__name__)

ENGINE = os.path.abspath(os.path.join(__file__, "../../../salt-engine.js"))
_OLDEST_NODE = (18, 19)
INSTALL_NODE = (
    "Install Node.js 18.19 or later, such as your distribution's `nodejs` package. "
    "If it is not on Salt's PATH, set pillarclass_node or run `pillarclass salt install` again"
)
_NODE_FLAGS = ["--max-old-space-size=1024"]
_CHUNK = 1 << 16
_SECONDS_FOR_VERSION = 5
_SECONDS_TO_DIE = 1
_LONGEST_POLL_MS = 60_000


class EngineGoneError(Exception):
    """The engine closed its end of a pipe."""


class DeadlineError(Exception):
    """The request's time is up."""


def node_version(node: str) -> str:
    """Raises `OSError` or `SubprocessError` if it does not start."""
    command = [node, "--version"]
    return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL, timeout=_SECONDS_FOR_VERSION).strip()


def require_recent_node(node: str) -> None:
    """Asked only after an engine has died, since it costs a start of Node."""
    try:
        version = re.match(r"v(\d+)\.(\d+)\.\d+", node_version(node))
    except (OSError, subprocess.SubprocessError):
        return
    if version and (int(version[1]), int(version[2])) < _OLDEST_NODE:
        raise PillarclassError(f"Node at {node} is {version[0]}, which is too old. {INSTALL_NODE}")


def _pipe() -> tuple[io.FileIO, io.FileIO]:
    reading, writing = os.pipe()
    return io.FileIO(reading, "r"), io.FileIO(writing, "w")


class EngineProcess:
    def __init__(self, node: str) -> None:
        self.node = node
        their_requests, self._requests = _pipe()
        self._replies, their_replies = _pipe()
        # Never written to. However this process ends, the pipe closes, and the engine's watchdog sees it.
        their_lifeline, self._lifeline = _pipe()
        self._output, their_output = _pipe()
        with their_requests, their_replies, their_lifeline, their_output:
            passed = [their_requests.fileno(), their_replies.fileno(), their_lifeline.fileno()]
            try:
                self._child = subprocess.Popen(
                    [node, *_NODE_FLAGS, ENGINE, *map(str, passed)],
                    stdin=subprocess.DEVNULL,
                    stdout=their_output,
                    stderr=their_output,
                    pass_fds=passed,
                    cwd="/",
                    # Settings meant for other programs: NODE_EXTRA_CA_CERTS alone doubles the time to start.
                    env={name: value for name, value in os.environ.items() if not name.startswith("NODE_")},
                )
            except OSError as error:
                self._close_pipes()
                raise PillarclassError(f"cannot start Node at {node}: {error.strerror}. {INSTALL_NODE}") from error
        for ours in (self._requests, self._replies, self._output):
            os.set_blocking(ours.fileno(), False)
        self._can_write, self._can_read = select.poll(), select.poll()
        self._can_write.register(self._requests, select.POLLOUT)
        self._can_read.register(self._replies, select.POLLIN)

    def exchange(self, line: bytes, deadline: float) -> bytes:
        """Sends one line, and gives the line that answers it."""
        if time.monotonic() >= deadline:
            raise DeadlineError
        unsent = memoryview(line)
        try:
            while unsent := unsent[self._requests.write(unsent) or 0 :]:
                _wait(self._can_write, deadline)
        except BrokenPipeError:
            raise EngineGoneError from None
        chunks: list[bytes] = []
        while not chunks or not chunks[-1].endswith(b"\n"):
            _wait(self._can_read, deadline)
            chunks.append(self._replies.read(_CHUNK))
            if not chunks[-1]:
                raise EngineGoneError
        return b"".join(chunks)

    def stop(self) -> None:
        self._child.kill()
        self._reap()
        if output := self._output.read(_CHUNK):
            log.error("The pillarclass engine printed: %s", output.decode("utf-8", "replace"))
        self._close_pipes()

    def cause_of_death(self) -> str:
        self._reap()
        status = self._child.returncode
        if status is None:
            return "it closed its pipe"
        return f"signal {-status}" if status < 0 else f"exit status {status}"

    def disown(self) -> None:
        """For a forked copy of this object: the engine stays with the parent."""
        self._close_pipes()
        self._child.returncode = 0

    def _reap(self) -> None:
        # A process stuck on a dead file system does not end even when killed.
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(_SECONDS_TO_DIE)

    def _close_pipes(self) -> None:
        for pipe in (self._requests, self._replies, self._lifeline, self._output):
            pipe.close()


def _wait(poller: select.poll, deadline: float) -> None:
    while (left := deadline - time.monotonic()) > 0:
        if poller.poll(min(left * 1000, _LONGEST_POLL_MS)):
            return
    raise DeadlineError
