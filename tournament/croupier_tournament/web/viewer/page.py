"""Renders the viewer's page for one replay."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from croupier.analysis.chances import winning_chances
from croupier.console.logs import get_logger
from croupier.errors import describe_error
from croupier.plugins.host import Host
from croupier.replays.narration import distinct_names
from croupier.replays.replay import Replay
from croupier.v1 import game_pb2
from croupier_tournament.web.rendering import Layout, packed
from croupier_tournament.web.viewer.ending import describe_result
from croupier_tournament.web.viewer.frames import replay_frames

_WITHHELD = "only the organiser can see why."


def viewer_page(
    host: Host,
    layout: Layout,
    title: str,
    replay: Replay,
    descriptions: Sequence[game_pb2.Description],
    authors: Collection[str] = (),
) -> bytes:
    """Render a page that embeds a whole match from every point of view, with `authors`' notes."""
    everything, by_seat, frames_error, has_decisions = replay_frames(host, replay, authors)
    if layout.faces_strangers:
        replay = replace(replay, void=replay.void and _WITHHELD)
        frames_error = frames_error and _WITHHELD
    chances = None if frames_error else _chances(host, replay)
    names = distinct_names(replay.bots)
    document = describe_result(replay) | {
        "names": names,
        "everything": everything,
        "by_seat": by_seat,
        "faults": [{"seat": f.seat, "step": f.step, "cause": f.cause} for f in replay.faults],
        "chances": chances,
    }
    return layout.render(
        "match",
        title=title,
        replay=replay,
        descriptions=descriptions,
        names=names,
        packed_replay=packed(document),
        steps=len(everything) - 1,
        has_hidden_steps=bool(by_seat),
        has_decisions=has_decisions,
        error=frames_error,
        chances=chances,
        are_values_learned=bool(chances)
        and host.ruleset_of(replay).identity in host.learned_values,
    )


def _chances(host: Host, replay: Replay) -> list[list[float]] | None:
    try:
        chances = None if replay.void else winning_chances(host, replay)
        return None if chances is None else [[round(c, 3) for c in each] for each in chances]
    except Exception as error:
        get_logger().warning(
            "cannot work out the winning chances", game=replay.game, error=describe_error(error)
        )
        return None
