"""Chromium, driven over the W3C WebDriver protocol on loopback."""

import os
import re
import subprocess
from contextlib import contextmanager

import httpx
from support import program

KEYS = {"Tab": "\ue004", "Enter": "\ue007", "End": "\ue010", "Home": "\ue011"}
KEYS |= {"Left": "\ue012", "Up": "\ue013", "Right": "\ue014", "Down": "\ue015"}
_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def keystrokes(keys):
    strokes = [
        {"type": kind, "value": KEYS.get(key, key)} for key in keys for kind in ("keyDown", "keyUp")
    ]
    return [{"type": "key", "id": "keyboard", "actions": strokes}]


class Browser:
    """What is the same in every browser."""

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(it => it.textContent)"
        return [" ".join(text.split()) for text in self.run(script, selector)]

    def text(self, selector):
        (text,) = self.texts(selector)
        return text


class Chromium(Browser):
    def __init__(self, client, session):
        self._client, self._session = client, session

    def _post(self, path, **body):
        reply = self._client.post(f"/session/{self._session}/{path}", json=body)
        assert reply.is_success, reply.text
        return reply.json()["value"]

    def _devtools(self, command, **params):
        return self._post("goog/cdp/execute", cmd=command, params=params)

    def open(self, path, fragment="", *, width=1400, height=900, scheme="light"):
        self._post("url", url="about:blank")
        self.complaints()
        self.resize(width, height)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self._devtools("Emulation.setEmulatedMedia", features=features)
        self._post("url", url=path.as_uri() + fragment)
        return self

    def visit(self, url):
        self._post("url", url="about:blank")
        self._post("url", url=url)

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self._devtools("Emulation.setDeviceMetricsOverride", **size)

    def run(self, script, *arguments):
        return self._post("execute/sync", script=script, args=arguments)

    def reload(self):
        self._post("refresh")

    def back(self):
        self._post("back")

    def click(self, selector):
        (element,) = self._post("element", using="css selector", value=selector).values()
        self.run("document.querySelector(arguments[0]).scrollIntoView({block: 'center'})", selector)
        self._post(f"element/{element}/click")

    def press(self, *keys):
        self._post("actions", actions=keystrokes(keys))

    def complaints(self):
        """Errors in the page's script, and whatever its security policy blocked."""
        return [entry["message"] for entry in self._post("se/log", type="browser")]


@contextmanager
def chromium(profile):
    options = {
        "binary": program("chromium", "chromium"),
        "args": [*_FLAGS, f"--user-data-dir={profile}"],
    }
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options["args"].append("--no-sandbox")
    wanted = {"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "WARNING"}}
    command = [program("chromedriver", "chromium-driver"), "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as driver:
        try:
            started = (re.search(r"successfully on port (\d+)", line) for line in driver.stdout)
            address = f"http://127.0.0.1:{next(filter(None, started))[1]}"
            with httpx.Client(base_url=address, timeout=300, trust_env=False) as client:
                reply = client.post("/session", json={"capabilities": {"alwaysMatch": wanted}})
                assert reply.is_success, reply.text
                session = reply.json()["value"]["sessionId"]
                try:
                    yield Chromium(client, session)
                finally:
                    client.delete(f"/session/{session}")
        finally:
            driver.terminate()
