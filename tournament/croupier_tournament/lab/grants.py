"""The options `--network` and `--env`, which give named bots more than the sandbox does."""

from collections.abc import Sequence

from croupier.bots.entrant import Entrant, with_grants
from croupier.bots.grants import Grants, checked_variable
from croupier.bots.lookup import BotArgument
from croupier.errors import InputError, errors_at


def granted(
    bots: Sequence[Entrant],
    typed: Sequence[BotArgument],
    network: Sequence[str],
    env: Sequence[str],
) -> list[Entrant]:
    """Return the bots with their grants. An option may leave out the parameters of a name."""
    names = [
        {bot.name, bot.name.partition(":")[0], str(each)}
        for bot, each in zip(bots, typed, strict=True)
    ]
    variables = [(bot, name) for bot, _, name in (each.rpartition("=") for each in env)]
    # What was typed is not quoted, because it may hold the key itself.
    known, listed = set[str]().union(*names), ", ".join(f"`{bot.name}`" for bot in bots)
    if not known.issuperset(network):
        raise InputError(f"--network must name one of {listed}")
    if not known.issuperset(bot for bot, _ in variables):
        raise InputError(f"--env takes BOT=NAME: one of {listed}, and the name of a variable")
    with errors_at("--env"):
        own = [{checked_variable(name) for bot, name in variables if bot in each} for each in names]
    return [
        with_grants(bot, Grants(not known_as.isdisjoint(network), tuple(sorted(given))))
        for bot, known_as, given in zip(bots, names, own, strict=True)
    ]
