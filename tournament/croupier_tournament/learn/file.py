"""Values files. One is a JSON document of names and numbers, so loading it runs no code."""

import json
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from croupier.errors import InputError, errors_at
from croupier.files.reading import file_error, read_bytes
from croupier.files.writing import write_file
from croupier.plugins.host import Host
from croupier.rules.ruleset import RulesetInfo
from croupier_tournament.learn.features import Encoder
from croupier_tournament.learn.network import Layer
from croupier_tournament.learn.settling import settling_bot
from croupier_tournament.learn.values import NetworkValues

_MARK = "croupier_values"
_Weight = Annotated[float, Field(ge=-1e9, le=1e9)]


class _Model(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Report(_Model):
    """What values were learned from, and how they did in matches that were kept back."""

    bot: str
    matches: int
    test_matches: int
    luck_saving: float | None
    tested_decisions: int
    reliability: float | None
    reliability_interval: tuple[float, float] | None
    noise: float


class _Layer(_Model):
    weights: list[list[_Weight]]
    biases: list[_Weight]


class _File(_Model):
    croupier_values: Literal[1]
    game: str
    rules: list[str]
    options: dict[str, Any]
    seats: int
    rank_by: str
    report: Report
    settles: bool
    features: list[str]
    layers: Annotated[list[_Layer], Field(min_length=1, max_length=10)]

    @model_validator(mode="after")
    def _layers_fit_together(self) -> Self:
        width = len(self.features)
        for layer in self.layers:
            if np.shape(layer.weights) != (width, width := len(layer.biases)):
                raise ValueError("a layer has the wrong shape")
        if width != self.seats:
            raise ValueError("the last layer has the wrong shape")
        return self


def check_replaceable(path: Path) -> None:
    """Refuse a path that cannot be written, or that holds anything but a values file."""
    if os.path.exists(path) and _MARK.encode() not in read_bytes(path)[:40]:
        raise InputError(f"{path} is there already, and holds no values; name another with --out")
    try:
        tempfile.TemporaryFile(dir=path.parent).close()
    except (OSError, ValueError) as error:
        raise file_error(path, error) from error


def write_values(values: NetworkValues, path: Path) -> None:
    """Write a values file, which appears whole or not at all."""
    document = {
        _MARK: 1,
        **values.ruleset.as_json(),
        "rank_by": values.ruleset.rank_by,
        "report": values.report,
        "settles": values.settler is not None,
        "features": values.encoder.names,
        "layers": [
            {"weights": weights.tolist(), "biases": biases.tolist()}
            for weights, biases in values.layers
        ],
    }
    write_file(path, f"{json.dumps(document)}\n".encode())


def use_values(
    host: Host, paths: Iterable[str | Path], played: Iterable[RulesetInfo] | None = None
) -> None:
    """Give a host the values in some files. Refuse any that fits no ruleset in `played`."""
    rulesets = None if played is None else list(played)
    for path in map(Path, paths):
        values = _read_values(host, path)
        own = values.ruleset
        if rulesets and own.identity not in {_identity_now(host, each) for each in rulesets}:
            like = next((each for each in rulesets if each.game == own.game), rulesets[0])
            raise InputError(f"{path} has values for {own}, and not for {like}; learn those")
        host.learned_values[own.identity] = values


def _identity_now(host: Host, ruleset: RulesetInfo) -> str:
    """Return the identity of a stored ruleset, with any options that its game has gained since."""
    try:
        return host.ruleset_of(ruleset).identity
    except InputError:
        return ruleset.identity


def _read_values(host: Host, path: Path) -> NetworkValues:
    content = read_bytes(path)
    try:
        file = _File.model_validate(json.loads(content))
    except (ValueError, RecursionError):
        raise InputError(
            f"{path} is not a values file, or is damaged; make one with `croupier learn`"
        ) from None
    with errors_at(path):
        host.ruleset_of(RulesetInfo(file.game, file.rules, file.options, file.seats, ()))
        ruleset = host.ruleset(
            file.game, file.rules, file.options, file.seats, rank_by=file.rank_by, recorded=True
        )
    layers = [
        Layer(np.array(each.weights, np.float32), np.array(each.biases, np.float32))
        for each in file.layers
    ]
    settler = settling_bot(host, ruleset) if file.settles else None
    report = file.report.model_dump(mode="json")
    return NetworkValues(ruleset, Encoder(file.features), layers, settler, report["noise"], report)
