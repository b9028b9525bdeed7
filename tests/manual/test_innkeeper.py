"""The language-model example, against a server that misbehaves as real ones do."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from millbrook import each
from support import ROOT

import evenfall

ANSWERS = [
    (429, None),
    (200, "<think>The brandy!\nHide it.</think>\nEvening."),
    (200, None),
    (401, None),
    (503, None),
    (200, "Only its end.</think>Turnips."),
    (200, "<think>Out of tokens"),
]


def test_only_what_the_model_says_aloud_is_saved(tmp_path):
    answers, requests = iter(ANSWERS), []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append((self.path, self.headers["Authorization"], body))
            status, content = next(answers)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": content}}]}).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        env = {
            "OPENAI_BASE_URL": f"http://127.0.0.1:{server.server_port}/v1/",
            "OPENAI_API_KEY": "k",
            "no_proxy": "127.0.0.1",
            "PYTHONUTF8": "1",
        }
        done = subprocess.run(
            [sys.executable, ROOT / "docs/examples/innkeeper/innkeeper.py"],
            input="One\n\nTwo\nThree\nFour\nFive\n",
            cwd=tmp_path,
            env=os.environ | env,
            capture_output=True,
            encoding="utf-8",
            check=True,
        )
        server.shutdown()
    assert done.stdout.replace("Greta: ", "").split() == ["Evening.", "…", "…", "Turnips.", "…"]
    assert "401" in done.stderr
    assert {it[:2] for it in requests} == {("/v1/chat/completions", "Bearer k")}
    assert all(it[2]["max_tokens"] and "brandy" not in str(it[2]) for it in requests)
    with evenfall.read_world(tmp_path / "lantern.db") as saved:
        lines = each(saved.events(type="say"), "content")
    assert lines == ["One", "Evening.", "Two", "Three", "Four", "Turnips.", "Five"]
