"""Firefox, driven over WebDriver BiDi on loopback. It has that built in, so needs no driver."""

import json
import re
import socket
import subprocess
from contextlib import contextmanager
from itertools import count

from browser import Browser, keystrokes
from support import program, until
from wsproto import ConnectionType, WSConnection
from wsproto.events import Request, TextMessage

_OFFLINE = {"network.dns.disabled": True, "network.proxy.type": 0, "fission.autostart": False}


class Firefox(Browser):
    def __init__(self, link, port):
        self._link, self._wire = link, WSConnection(ConnectionType.CLIENT)
        self._ids, self._log, self._events = count(), [], self._receive()
        link.sendall(self._wire.send(Request(f"127.0.0.1:{port}", "/session")))
        next(self._events)
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        self._tab = self.call("browsingContext.create", type="tab")["context"]

    def _receive(self):
        while data := self._link.recv(2**16):
            self._wire.receive_data(data)
            yield from self._wire.events()

    def call(self, method, **params):
        command = {"id": next(self._ids), "method": method, "params": params}
        self._link.sendall(self._wire.send(TextMessage(json.dumps(command))))
        text = ""
        for event in self._events:
            text += event.data
            if event.message_finished:
                reply, text = json.loads(text), ""
                if reply["type"] != "event":
                    assert reply["type"] == "success", reply
                    return reply["result"]
                self._log.append(reply["params"]["text"])
        raise AssertionError("Firefox hung up")

    def _in_tab(self, method, **params):
        return self.call(method, context=self._tab, **params)

    def open(self, path, fragment="", *, width=1400, height=900):
        self._in_tab("browsingContext.navigate", url="about:blank", wait="complete")
        self._in_tab("browsingContext.setViewport", viewport={"width": width, "height": height})
        self._in_tab("browsingContext.navigate", url=path.as_uri() + fragment, wait="complete")
        return self

    def reload(self):
        self._in_tab("browsingContext.reload", wait="complete")

    def back(self):
        self._in_tab("browsingContext.traverseHistory", delta=-1)

    def run(self, script, *arguments):
        source = f"JSON.stringify((function () {{{script}}})(...{json.dumps(arguments)}) ?? null)"
        target = {"context": self._tab}
        reply = self.call("script.evaluate", expression=source, target=target, awaitPromise=False)
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def click(self, selector):
        x, y = self.run(
            """const it = document.querySelector(arguments[0]);
            it.scrollIntoView({block: "center"});
            const box = it.getClientRects()[0];
            return [box.x + box.width / 2, box.y + box.height / 2].map(Math.round)""",
            selector,
        )
        moves = [{"type": "pointerMove", "x": x, "y": y}]
        moves += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        mouse = {"type": "pointer", "id": "mouse", "actions": moves}
        self._in_tab("input.performActions", actions=[mouse])

    def press(self, *keys):
        self._in_tab("input.performActions", actions=keystrokes(keys))

    def complaints(self):
        """Errors in the page's script."""
        self.run("")
        found, self._log = self._log, []
        return found


@contextmanager
def firefox(profile):
    prefs = (f"user_pref({json.dumps(key)}, {json.dumps(it)});\n" for key, it in _OFFLINE.items())
    (profile / "user.js").write_text("".join(prefs))
    command = [program("firefox-esr", "firefox-esr"), "--headless", "--no-remote"]
    command += ["--profile", profile, "--remote-debugging-port", "0"]
    log = profile / "output.txt"
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as it:
        try:
            port = until(lambda: re.search(r"ws://127.0.0.1:(\d+)\s", log.read_text()))[1]
            with socket.create_connection(("127.0.0.1", int(port)), timeout=300) as link:
                yield Firefox(link, port)
        finally:
            it.terminate()
