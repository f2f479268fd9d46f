import os
import re
import subprocess
import time
from types import SimpleNamespace

import pytest
from desk import POLICY

import saidwho
from saidwho._engine import BINARY


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("SAIDWHO_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("SAIDWHO_HOME", str(tmp_path / "home"))


@pytest.fixture
def guard():
    with saidwho.Guard(POLICY) as guard:
        yield guard


@pytest.fixture
def kill_engine():
    def kill(guard):
        child = guard._link.transport._engine._process.child
        child.kill()
        child.wait()

    return kill


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("server")
    environment, log = {"SAIDWHO_HOME": str(home / "state")}, home / "log"

    def token(role):
        command = [BINARY, "tokens", "create", "--role", role]
        return subprocess.check_output(command, env=environment, text=True)

    tokens = {role: token(role) for role in ("agent", "approver", "admin")}
    command = [BINARY, "serve", "--listen", "127.0.0.1:0", "--policy", str(POLICY)]
    with log.open("w") as output, subprocess.Popen(command, env=environment, stdout=output, stderr=output) as child:
        try:
            while not (found := re.search(r"127\.0\.0\.1:[1-9]\d*", log.read_text())):
                assert child.poll() is None, log.read_text()
                time.sleep(0.02)
            yield SimpleNamespace(url=f"http://{found[0]}", **tokens)
        finally:
            child.terminate()


@pytest.fixture(params=["local", "remote"])
def make_guard(request):
    def make(role="approver", **options):
        if request.param == "local":
            return saidwho.Guard(POLICY, **options)
        server = request.getfixturevalue("server")
        token = getattr(server, role)
        return saidwho.Guard.remote(server.url, server.agent, approver_token=token, **{"wait": 0, **options})

    return make
