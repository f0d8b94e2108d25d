"""A server on the sample, and Chromium. FACTMILL names the binary."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from selenium import webdriver

BINARY = Path(os.environ["FACTMILL"]).resolve()


@dataclass
class Site:
    folder: Path
    address: str
    token: str | None

    def factmill(self, *args):
        done = subprocess.run([BINARY, *args], cwd=self.folder, capture_output=True, check=True)
        return done.stdout.decode()


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Starts a server with some flags."""
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    monkeypatch.delenv("FACTMILL_TOKEN", raising=False)
    servers = []

    def start(*flags):
        site = Site(tmp_path, "", None)
        site.factmill("init")
        site.factmill("run")
        command = [BINARY, "serve", "--bind", "127.0.0.1:0", *flags]
        servers.append(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True))
        for line in servers[-1].stderr:
            if token := re.search(r"FACTMILL_TOKEN: (\S+)", line):
                site.token = token[1]
            if address := re.search(r"Listening on (\S+)/ ", line):
                site.address = address[1]
                return site
        raise AssertionError("the server did not start")

    yield start
    for server in servers:
        server.kill()
        server.communicate()


def open_chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "no-sandbox", "disable-dev-shm-usage", "no-proxy-server"):
        options.add_argument(f"--{flag}")
    # It looks up no name, so it talks to nothing but the server.
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with webdriver.Chrome(options=options, service=service) as driver:
        yield driver
        faults = [entry["message"] for entry in driver.get_log("browser")]
        assert not [fault for fault in faults if "Uncaught" in fault or "Content Security" in fault]


@pytest.fixture
def browser(serve):
    yield from open_chromium()


@pytest.fixture
def other_browser(serve):
    yield from open_chromium()
