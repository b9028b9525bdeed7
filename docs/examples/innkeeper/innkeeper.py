"""Talk to Greta through any OpenAI-compatible server. It needs `pip install httpx`."""

import os
import re
import sys
import time
from pathlib import Path

import httpx

import evenfall

URL = os.environ.get("OPENAI_BASE_URL", "http://127.0.0.1:8080/v1").rstrip("/")
KEY, MODEL = os.environ.get("OPENAI_API_KEY"), os.environ.get("OPENAI_MODEL", "local")


def reply_to(messages):
    """The model's words without its thinking. If it gives none, the reason goes to stderr."""
    body = {"model": MODEL, "messages": messages, "max_tokens": 120}
    headers = {"Authorization": f"Bearer {KEY}"} if KEY else {}
    try:
        for pause in (0, 1, 4):
            time.sleep(pause)
            answer = httpx.post(f"{URL}/chat/completions", json=body, headers=headers, timeout=60)
            if answer.status_code != 429 and not answer.is_server_error:
                break
        words = answer.raise_for_status().json()["choices"][0]["message"]["content"] or ""
    except (httpx.HTTPError, ValueError, LookupError) as error:
        print(f"No reply from {URL}: {error}", file=sys.stderr)
        return ""
    # A server may drop the opening tag, and the token limit may cut off the closing one.
    return re.sub(r"(?s)^.*</think>|<think>.*", "", words).strip()


with evenfall.start(Path(__file__).with_suffix(".yaml"), "lantern.db") as world:
    for line in filter(None, map(str.strip, sys.stdin)):
        world.say("player", "greta", line).result()
        prompt = world.prompt("greta", line, to="player", max_chars=4000)
        reply = reply_to([{"role": it.role, "content": it.content} for it in prompt.messages])
        if reply:
            world.say("greta", "player", reply, based_on=prompt.bookmark)
        print(f"Greta: {reply or '…'}")
        world.advance()
