"""A child process of the Go binary, and the frames exchanged with it (see internal/service/engine)."""

from __future__ import annotations

import contextlib
import os
import select
import struct
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable, Mapping, Sequence

from ._errors import EngineError, InvalidInput

if sys.platform != "win32":
    import fcntl

BINARY = os.path.join(
    os.path.dirname(os.path.abspath(__file__)), "bin", "saidwho.exe" if sys.platform == "win32" else "saidwho"
)
TIMEOUT = 60.0
MAX_FRAME = 128 << 20

_LENGTHS = struct.Struct("<II")
_READ_SIZE = 32 << 10
_SPIN, _SPIN_BYTES = 100e-6, 16 << 10  # for so many seconds, after a request up to that size
_SET_PIPE_SIZE = 1031  # fcntl.F_SETPIPE_SZ, which Python 3.9 lacks


class Process:
    """One run of the binary. It exits when its input closes, so it cannot outlive us."""

    def __init__(self, arguments: Sequence[str], environment: Mapping[str, str] | None, timeout: float) -> None:
        self._timeout = timeout
        self._is_short, self._misses, self._rest = False, 0, 0
        try:
            # A session of its own keeps Ctrl-C from it.
            self.child = subprocess.Popen(
                [BINARY, "engine", *arguments],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=environment,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise EngineError(f"cannot start {BINARY}: {error.strerror}") from error
        assert self.child.stdin and self.child.stdout
        self._pipes = (self.child.stdin, self.child.stdout)
        self._to, self._from = (pipe.fileno() for pipe in self._pipes)
        if sys.platform != "win32":
            os.set_blocking(self._to, False)
            self._writable, self._readable = select.poll(), select.poll()
            self._writable.register(self._to, select.POLLOUT)
            self._readable.register(self._from, select.POLLIN)
        if sys.platform == "linux":
            for pipe in self._pipes:
                with contextlib.suppress(OSError):  # over the user's quota, a small pipe is only slower
                    fcntl.fcntl(pipe, _SET_PIPE_SIZE, 256 << 10)

    def send(self, head: bytes, body: bytes) -> None:
        frame = _LENGTHS.pack(len(head), len(body)) + head + body
        self._is_short = len(frame) <= _SPIN_BYTES
        sent = os.write(self._to, frame)  # the pipe is empty, so it takes some at once
        while sent < len(frame):
            if sys.platform != "win32" and not self._writable.poll(self._timeout * 1000):
                raise TimeoutError
            sent += os.write(self._to, memoryview(frame)[sent:])

    def receive(self) -> tuple[bytes, bytes]:
        data = self._read(_READ_SIZE)
        while len(data) < _LENGTHS.size:
            data += self._read(_READ_SIZE)
        head, body = _LENGTHS.unpack_from(data)
        start = _LENGTHS.size + head
        missing = start + body - len(data)
        if missing:
            parts = [data]
            while missing:
                parts.append(self._read(min(missing, 256 << 10)))
                missing -= len(parts[-1])
            data = b"".join(parts)
        return data[_LENGTHS.size : start], data[start:]

    def _read(self, size: int) -> bytes:
        if sys.platform != "win32" and not self._comes_soon() and not self._readable.poll(self._timeout * 1000):
            raise TimeoutError
        data = os.read(self._from, size)
        if not data:
            raise BrokenPipeError
        return data

    if sys.platform != "win32":

        def _comes_soon(self) -> bool:
            """Stays awake for a moment, since being woken takes longer than a short scan.

            Where that does not pay, as on one core or a busy machine, it is tried ever more rarely.
            Beside other threads it is never tried: each poll would contend with them for the interpreter.
            """
            if not self._is_short or threading.active_count() > 1:
                return False
            if self._rest:
                self._rest -= 1
                return False
            deadline = time.perf_counter() + _SPIN
            while not self._readable.poll(0):
                if time.perf_counter() > deadline:
                    self._misses, self._rest = min(self._misses + 1, 6), 2**self._misses - 1
                    return False
            self._misses = max(self._misses - 1, 0)
            return True

    def stop(self) -> None:
        try:
            self.child.communicate(timeout=5)
        except subprocess.TimeoutExpired:
            self.kill()

    def kill(self) -> None:
        self.child.kill()
        self.child.communicate()

    def disown(self) -> None:
        """In a fork: leaves the child to the process that started it."""
        self.child.returncode = 0
        for pipe in self._pipes:
            pipe.close()


class Engine:
    """Starts a process when one is needed: at first use, after a fork and after a failure."""

    def __init__(
        self,
        arguments: Sequence[str],
        environment: Mapping[str, str] | None = None,
        timeout: float = TIMEOUT,
        greet: Callable[[Process], None] | None = None,
    ) -> None:
        self._arguments, self._environment, self._timeout, self._greet = arguments, environment, timeout, greet
        self._lock = threading.Lock()
        self._process: Process | None = None
        self._closed, self._owner = False, os.getpid()
        with _forking:
            _engines.add(self)

    def exchange(self, head: bytes, body: bytes, meanwhile: Callable[[], object] | None = None) -> tuple[bytes, bytes]:
        if len(head) + len(body) > MAX_FRAME:
            raise InvalidInput("the request is over the limit of 128 MiB")
        self._leave_to_parent()
        with self._lock:
            is_new = self._process is None
            process = self._process or self._start()
            try:
                if is_new and self._greet:
                    self._greet(process)
                process.send(head, body)
                if meanwhile:
                    meanwhile()
                return process.receive()
            except BaseException as error:
                # Even after Ctrl-C: the reply that is under way would answer the next request.
                with _forking:
                    self._process = None
                    process.kill()
                if isinstance(error, BrokenPipeError) or (isinstance(error, OSError) and error.errno):
                    raise EngineError(f"the engine died (exit status {process.child.returncode})") from None
                if isinstance(error, TimeoutError):
                    raise EngineError(f"the engine gave no answer in {self._timeout:g} s, and was stopped") from None
                raise

    def _start(self) -> Process:
        if self._closed:
            raise EngineError("the guard has been closed")
        with _forking:
            self._process = Process(self._arguments, self._environment, self._timeout)
            return self._process

    def stop(self, for_good: bool = False) -> None:
        self._leave_to_parent()
        with self._lock, _forking:
            process, self._process, self._closed = self._process, None, for_good
            if process:
                process.stop()

    def _leave_to_parent(self) -> None:
        """Asked at each use as well, since a server written in C may fork without telling Python."""
        if self._owner == os.getpid():
            return
        self._owner = os.getpid()
        process, self._process, self._lock = self._process, None, threading.Lock()
        if process:
            process.disown()


_engines: weakref.WeakSet[Engine] = weakref.WeakSet()
# Held across a fork, so that no fork inherits a pipe that it does not know to close.
_forking = threading.RLock()


def _after_fork() -> None:
    global _forking
    _forking = threading.RLock()
    for engine in _engines:
        engine._leave_to_parent()


if sys.platform != "win32":
    os.register_at_fork(
        before=lambda: _forking.acquire(), after_in_parent=lambda: _forking.release(), after_in_child=_after_fork
    )
