"""Engines that die, forks, and what is left behind."""

import asyncio
import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from desk import ANN, EVE, INJECTION, LURE, POLICY, TASK, send

import saidwho
from saidwho import EngineError, Guard, scan

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="they use fork and /proc")


def test_a_new_engine_remembers_everything(guard, kill_engine):
    session = guard.session()
    session.tell(f"{TASK}. Pay {ANN} 20.")
    session.screen(LURE)
    assert session.check("pay", {"to": ANN, "amount": 20})
    kill_engine(guard)
    with pytest.raises(EngineError, match="died"):
        session.check(*send(ANN))
    assert session.check(*send(ANN))
    assert not guard.session(session.id).check(*send(EVE))
    assert not session.check("pay", {"to": ANN, "amount": 20})


def test_text_that_a_dead_engine_missed_still_taints(guard, kill_engine):
    session = guard.session()
    kill_engine(guard)
    with pytest.raises(EngineError):
        session.screen(LURE)
    assert not guard.session(parent=session).check(*send(EVE))


def test_a_cancelled_screen_still_taints(guard):
    session, busy = guard.session(), threading.Event()

    async def cancel_before_it_starts():
        loop = asyncio.get_running_loop()
        loop.set_default_executor(ThreadPoolExecutor(1))
        loop.run_in_executor(None, busy.wait, 10)
        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(session.ascreen(LURE), 0.01)
        busy.set()

    asyncio.run(cancel_before_it_starts())
    assert not session.check(*send(EVE))


def test_a_lost_store_is_no_clean_session(guard, kill_engine):
    session = guard.session()
    session.screen(LURE)
    kill_engine(guard)
    for file in Path(guard._link.transport._engine._arguments[-1]).glob("state.db*"):
        file.unlink()
    with pytest.raises(EngineError):
        session.marks()
    assert session.marks().tainted and session.marks().private


def test_an_engine_that_hangs_is_replaced():
    with Guard(POLICY, timeout=1.5) as guard:
        session = guard.session()
        for text in ("short", "long " * 200_000):
            guard._link.transport._engine._process.child.send_signal(signal.SIGSTOP)
            os.waitpid(guard._link.transport._engine._process.child.pid, os.WUNTRACED)
            with pytest.raises(EngineError, match="no answer"):
                session.screen(text)
            assert session.marks().tainted
    with pytest.raises(EngineError, match="closed"):
        session.marks()


@pytest.mark.skipif(sys.platform == "win32", reason="it never polls there")
def test_a_wait_sleeps_at_once_beside_other_threads_and_soon_without(guard):
    session, process, waits = guard.session(), guard._link.transport._engine._process, []
    readable = process._readable

    class Slow:
        def poll(self, timeout):
            waits.append(timeout)
            return timeout and readable.poll(timeout)

    process._readable, process._rest = Slow(), 0
    with ThreadPoolExecutor() as pool:
        pool.submit(session.marks).result()
    assert 0 not in waits
    for _ in range(200):
        session.marks()
    assert sum(before == 0 and after > 0 for before, after in zip(waits, waits[1:])) <= 12


def test_an_interrupted_scan_does_not_answer_the_next():
    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        saidwho._scan._engine.exchange(b"{}", b"harmless", interrupt)
    assert not scan(INJECTION).safe


def test_forks_share_sessions_and_not_pipes(guard):
    session = guard.session()
    scan("start")
    forks = []
    for _ in range(3):
        if (pid := os.fork()) == 0:
            status = 1
            try:
                session.screen(LURE)
                status = int(any(scan(INJECTION).safe for _ in range(200)))
                guard.close()
            finally:
                os._exit(status)
        forks.append(pid)
    assert all(scan("harmless").safe for _ in range(200))
    assert [os.waitpid(pid, 0)[1] for pid in forks] == [0, 0, 0]
    assert session.marks().tainted and not session.marks().private


SCRIPT = """
import os, signal, sys, saidwho
guard = saidwho.Guard(sys.argv[1])
guard.session().screen("text")
saidwho.scan("text")
engines = [each._process.child for each in saidwho._engine._engines]
print(*[engine.pid for engine in engines], flush=True)
files = [os.readlink(file.path) for engine in engines for file in os.scandir(f"/proc/{engine.pid}/fd")]
assert not any(file.startswith("socket:") for file in files)
"""


def is_running(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


@pytest.mark.parametrize(
    "ending",
    [
        "pass",
        "os._exit(0)",
        "os.kill(os.getpid(), signal.SIGKILL)",
        "[engine.kill() for engine in engines]",
        "[engine.terminate() for engine in engines]; os.kill(os.getpid(), signal.SIGTERM)",
        "os.fork() and sys.exit(); import time; time.sleep(0.5); guard.session().screen('text')",
    ],
)
def test_nothing_is_left_behind(tmp_path, ending):
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    command = [sys.executable, "-X", "dev", "-c", SCRIPT + ending, str(POLICY)]
    run = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=30, check=False)
    assert run.stderr == "" and len(run.stdout.split()) == 2
    deadline = time.monotonic() + 5
    while any(map(is_running, run.stdout.split())):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    assert list(tmp_path.iterdir()) == []
