"""Plays any game by asking a language model, on any server with OpenAI's chat completions API."""

import asyncio
import json
import os
from concurrent.futures import ThreadPoolExecutor
from urllib.request import Request, urlopen

URL = os.environ["OPENAI_BASE_URL"].rstrip("/") + "/chat/completions"
KEY = os.environ["OPENAI_API_KEY"]

# Each call blocks a thread, so this is how many can be in flight at once.
THREADS = ThreadPoolExecutor(16)


async def choose(turn, model="default"):
    rules = f"You are playing this game, and want to win.\n\n{turn.rule_sheet}"
    question = (
        f"{turn.text}\n\nYour legal actions: {', '.join(turn.legal)}.\n"
        "Think briefly. Then write one legal action, alone on the last line."
    )
    messages = [{"role": "system", "content": rules}, {"role": "user", "content": question}]
    call = asyncio.get_running_loop().run_in_executor(THREADS, ask, model, messages, turn.seconds)
    reply = await call
    if action := turn.parse(reply):
        turn.note(reply)
        return action
    turn.note(f"I played at random, as this was unclear: {reply[-150:]}")
    return turn.rng.choice(turn.legal)


def ask(model, messages, seconds):
    body = json.dumps({"model": model, "messages": messages}).encode()
    headers = {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json"}
    with urlopen(Request(URL, body, headers), timeout=min(seconds, 600)) as response:
        return json.load(response)["choices"][0]["message"]["content"] or ""
