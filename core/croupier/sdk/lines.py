"""The relay between the host's gRPC stream and a program that speaks lines of JSON.

Run it as `python -m croupier.sdk.lines COMMAND...`.
"""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from google.protobuf import json_format

from croupier.protocol import constants
from croupier.rules import views
from croupier.sdk.connection import play, require_address
from croupier.sdk.mistakes import misnamed_label
from croupier.sdk.program import Program
from croupier.text import printable
from croupier.v1 import game_pb2
from croupier.v1.service_pb2 import Answer, Hello, PlayResponse

_HELLO_ADVICE = "When it is ready, the program must print a hello, such as {}, and flush it."


class Relay:
    """Writes each turn to a program as one line, and waits for the line that answers it."""

    def __init__(self, command: Sequence[str]) -> None:
        self._command = command
        self._rulesets: dict[int, tuple[list[str], dict[str, Any]]] = {}
        self._asked: tuple[int, list[str]] = (0, [])  # The last id, and its legal labels.
        self._start()

    def answers(self, response: PlayResponse) -> Iterator[Answer]:
        for ruleset in response.rulesets:
            labels = [action.label for action in ruleset.actions]
            self._rulesets[ruleset.id] = labels, _ruleset_json(ruleset)
        for outcome in response.outcomes:
            result = {"places": list(outcome.result.places), "scores": list(outcome.result.scores)}
            self._ask(outcome, result)
            yield Answer(id=outcome.id)
        for turn in response.turns:
            labels, _ = self._rulesets[turn.ruleset]
            legal = [labels[id] for id in turn.legal]
            fields = {"legal": legal, "seed": turn.seed, "recalled": turn.recalled}
            reply = self._ask(turn, fields, {"seconds": response.move_seconds or None})
            answer = _answer(turn, legal, reply)
            answer.note = printable(str(reply.get("note") or ""), 300)
            yield answer

    def forget(self) -> None:
        if self._rulesets and self.hello.keeps_state:
            self.stop()
            self._start()
        self._rulesets.clear()

    def explain_delay(self) -> None:
        print(f"{constants.NO_ANSWER}{self._program.mistake(*self._asked)}", file=sys.stderr)

    def abandon(self) -> None:
        self._program.abandon()

    def stop(self) -> None:
        """End the program."""
        self._program.stop()

    def _start(self) -> None:
        self._program = Program(self._command)
        try:
            self.hello = json_format.ParseDict(self._program.receive(_HELLO_ADVICE), Hello())
        except json_format.ParseError as error:
            self.stop()
            sys.exit(printable(f"{_HELLO_ADVICE} {str(error).splitlines()[0]}"))
        self.hello.json_views = True

    def _ask(
        self,
        message: game_pb2.Turn | game_pb2.Outcome,
        fields: Mapping[str, Any],
        clock: Mapping[str, Any] = {},
    ) -> Any:
        labels, ruleset_json = self._rulesets[message.ruleset]
        # The keys that a game or a house rule chooses come late. So a program with no JSON library
        # can search for the first "legal" or "seat", and find ours. A new key moves no older one.
        line = {
            "id": message.id,
            **fields,
            "match": message.match,
            "seat": message.seat,
            "aliases": list(message.aliases),
            "view": json.loads(message.view_json or "null"),
            "extras": views.from_struct(message.extras),
            "ruleset": ruleset_json,
            **clock,
        }
        if self.hello.wants_history:
            line["history"] = [_step_json(step, labels) for step in message.history]
        self._asked = message.id, fields.get("legal", [])
        self._program.send(line)
        while lacking := _lacking(reply := self._program.receive(), *self._asked):
            shown = printable(json.dumps(reply), 200)
            print(f"Ignored {shown}: the answer needs {lacking}.", file=sys.stderr)
        return reply


def _answer(turn: game_pb2.Turn, legal: list[str], reply: dict[str, Any]) -> Answer:
    if "error" in reply:
        return Answer(id=turn.id, error=printable(str(reply["error"]), 300))
    if (label := reply.get("label")) in legal:
        return Answer(id=turn.id, action=turn.legal[legal.index(label)])
    if "label" in reply:
        return Answer(id=turn.id, label=printable(str(label), 300))
    key = printable(repr(misnamed_label(reply, legal)), 40)
    return Answer(id=turn.id, label=f"{key} as the key, in place of 'label'")


def _lacking(reply: dict[str, Any], id: int, legal: list[str]) -> str | None:
    """Name what an object lacks to be an answer. An outcome has no legal labels, and needs none."""
    if reply.get("id") != id:
        return f'"id":{id}'
    is_answer = not legal or "label" in reply or "error" in reply or misnamed_label(reply, legal)
    return None if is_answer else 'a "label"'


def _ruleset_json(ruleset: game_pb2.Ruleset) -> dict[str, Any]:
    return {
        "game": ruleset.game,
        "rules": list(ruleset.rules),
        "seats": ruleset.seats,
        "options": views.from_struct(ruleset.options),
    }


def _step_json(step: game_pb2.Step, labels: list[str]) -> dict[str, Any]:
    if step.dice:
        faces = list(step.faces) or None
        return {"seat": step.seat, "dice": step.dice, "sides": step.sides, "faces": faces}
    return {"seat": step.seat, "action": labels[step.action] if step.HasField("action") else None}


def main() -> None:
    """Start the program, and relay until the host ends the stream."""
    address = require_address()
    if len(sys.argv) < 2:
        sys.exit("Name the program, like `python -m croupier.sdk.lines ./bot`.")
    relay = Relay(sys.argv[1:])
    try:
        play(relay, address)
    finally:
        relay.stop()


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
