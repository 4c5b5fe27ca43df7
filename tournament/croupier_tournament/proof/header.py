"""The header of a manifest: all that it says of a league, apart from each match's seats and hash.

Rulesets and bots are referred to by their index in the header's lists. The database's ids are not
used, because they depend on the order in which the bots were entered.

A key that has its default value is left out of the file, so a new key changes no existing hash.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from croupier.errors import GameError, InputError
from croupier.rules.action import Action
from croupier.rules.ruleset import RulesetInfo
from croupier.rules.scoring import RankBy, Scoring
from croupier.rules.views import why_not_carried
from croupier_tournament.store.format_state import FormatState
from croupier_tournament.store.queries import Store
from croupier_tournament.store.suspension import Reason

FORMAT = 1

_Index = Annotated[int, Field(ge=0, lt=2**31)]
_Positive = Annotated[int, Field(ge=1, lt=2**31)]


class _Model(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)


class _Ruleset(_Model):
    game: str
    rules: list[str]
    options: dict[str, Any]
    seats: Annotated[int, Field(ge=1, lt=2**16)]
    actions: list[str]
    dropped: bool
    rank_by: RankBy = "wins"
    score_range: list[float] | None = None
    partnerships: list[list[int]] = []
    format: FormatState | None = None

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if why := why_not_carried(self.options):
            raise ValueError(f"`options` {why}")
        try:
            self.info()
        except GameError as error:
            raise ValueError(error) from None
        return self

    def info(self) -> RulesetInfo:
        """Return the ruleset. Its actions have their labels, but no kinds or arguments."""
        actions = map(Action, self.actions)
        scoring = Scoring.checked(self.rank_by, self.score_range, self.partnerships, self.seats)
        return RulesetInfo(self.game, self.rules, self.options, self.seats, actions, scoring)


class _Bot(_Model):
    name: str
    fingerprint: str
    entered: bool
    staff: bool
    absent: bool
    unisolated: bool = False
    rulesets: list[_Index]


class _Suspension(_Model):
    ruleset: _Index
    bot: _Index
    rivals: list[_Index]
    reason: Reason
    faults: list[_Positive]


class _Round(_Model):
    ruleset: _Index
    tables: _Positive
    rotation: _Index
    first_deal: _Positive
    repeated: _Index


class Header(_Model):
    """The keys of a manifest other than `matches`. docs/replays.md describes each."""

    croupier_manifest: int
    league: str
    secret_hash: str
    rulesets: Annotated[list[_Ruleset], Field(min_length=1)]
    bots: Annotated[list[_Bot], Field(max_length=2**16)]
    suspensions: list[_Suspension]
    void: list[_Positive]
    rounds: list[_Round]

    @classmethod
    def of(cls, store: Store) -> Self:
        """Describe a league's database."""
        settings, path = store.settings(), store.path
        if settings.get("kind") != "league":
            raise InputError(f"{path} holds no league, so it has no manifest; leave out --manifest")
        rulesets, listed = store.rulesets(), store.listed_rulesets()
        ruleset_index = {id: index for index, id in enumerate(rulesets)}
        index = bot_indices(store)
        states = {id: state.renumbered(index) for id, state in store.format_states().items()}
        return cls(
            croupier_manifest=FORMAT,
            league=settings["name"],
            secret_hash=store.secret().hash,
            rulesets=[
                _Ruleset(
                    **info.as_json(),
                    actions=list(map(str, info.actions)),
                    dropped=id not in listed,
                    rank_by=info.rank_by if len(info.sides) > 1 else "wins",  # One side implies it.
                    score_range=list(info.scoring.score_range or ()) or None,
                    partnerships=list(map(list, info.scoring.partnerships)),
                    format=states.get(id),
                )
                for id, (info, _) in rulesets.items()
            ],
            bots=list(_bots(store, [each.info for each in rulesets.values()])),
            suspensions=_suspensions(store, ruleset_index),
            void=sorted(store.void_matches()),
            rounds=[
                _Round(
                    ruleset=ruleset_index[each.ruleset],
                    tables=len(each.tables),
                    rotation=each.rotation,
                    first_deal=each.first_deal,
                    repeated=each.repeated,
                )
                for each in store.rounds()
            ],
        )

    @model_validator(mode="after")
    def _refers_only_to_what_it_lists(self) -> Self:
        rulesets = [each.ruleset for each in self.rounds]
        rulesets += [each.ruleset for each in self.suspensions]
        bots = [bot for each in self.suspensions for bot in (each.bot, *each.rivals)]
        seeded = {bot for each in self.rulesets if each.format for bot in each.format.bots}
        if not seeded <= {index for index, bot in enumerate(self.bots) if bot.entered}:
            raise ValueError("a format has a bot that is not entered")
        for indices, listed in ((rulesets, self.rulesets), (bots, self.bots)):
            if any(index >= len(listed) for index in indices):
                raise ValueError("it refers to a ruleset or a bot that it does not list")
        return self


def bot_indices(store: Store) -> dict[int, int]:
    """Return each bot's index in the header, by id. The order is by name, then by fingerprint."""
    bots = store.bots()
    ordered = sorted(bots, key=lambda id: (bots[id].name, bots[id].fingerprint))
    return {id: index for index, id in enumerate(ordered)}


def _bots(store: Store, rulesets: Sequence[RulesetInfo]) -> Iterator[_Bot]:
    bots = store.bots()
    for bot in map(bots.__getitem__, bot_indices(store)):
        yield _Bot(
            name=bot.name,
            fingerprint=bot.fingerprint,
            entered=bot.entered,
            staff=bot.staff,
            absent=bot.readiness.absence is not None,
            unisolated=bot.unisolated,
            rulesets=[at for at, each in enumerate(rulesets) if bot.readiness.takes_part_in(each)],
        )


def _suspensions(store: Store, ruleset_index: Mapping[int, int]) -> list[_Suspension]:
    index = bot_indices(store)
    suspensions = [
        _Suspension(
            ruleset=ruleset_index[each.ruleset],
            bot=index[each.bot],
            rivals=sorted(index[id] for id in each.rivals),
            reason=each.reason,
            faults=list(each.faults),
        )
        for each in store.suspensions()
        if each.ruleset in ruleset_index
    ]
    return sorted(suspensions, key=lambda each: (each.ruleset, each.bot, each.rivals, each.faults))
