"""What can be wrong between a case's envelope and its other parts."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from harness.core.errors import Mistake
from harness.problems.wall.checks.envelope import OverEnvelope
from harness.problems.wall.envelope.family import NAME, Envelope
from harness.problems.wall.envelope.features import of_another_form
from harness.problems.wall.geometry import Wall
from harness.problems.wall.kinds import Outside, Trained, WallOperator

if TYPE_CHECKING:
    from harness.problems.wall.schema import WallCase

ELSEWHERE = "list the other scenarios under its `scenarios:`"


def without_envelope(case: "WallCase") -> Iterator[Mistake]:
    for section, key, kind in (("requirements", "check", OverEnvelope), ("surrogates", "kind", WallOperator)):
        for index, entry in enumerate(getattr(case, section)):
            if isinstance(entry, kind):
                cause = f"{getattr(entry, key)} needs an envelope"
                yield Mistake(cause, "add `envelope:` to the case", at=(section, index, key))


def with_envelope(case: "WallCase", wall: Wall, envelope: Envelope) -> Iterator[Mistake]:
    for index, scenario in enumerate(case.scenarios):
        if scenario.name.casefold() == NAME:
            yield Mistake(
                "this name stands for the envelope", "choose another", at=("scenarios", index, "name")
            )
    for index, requirement in enumerate(case.requirements):
        if isinstance(requirement, OverEnvelope):
            for mistake in requirement.mistakes(wall, envelope):
                yield replace(mistake, at=("requirements", index, *mistake.at))
        searched = isinstance(requirement, OverEnvelope)
        if wrong := [name for name in requirement.scenarios or () if (name == NAME) != searched]:
            cause = f"{requirement.check} cannot be judged on '{wrong[0]}'"
            yield Mistake(cause, "an envelope has checks of its own", at=("requirements", index, "scenarios"))
    driven = _reached(wall, envelope)
    if min(driven) <= 0:
        remedy = "check heat_flux, which is positive into the wall"
        yield Mistake("this may cool the wall below 0 K", remedy, at=("envelope", "outer"))
    for index, layer in enumerate(wall.layers):
        for name, curve in layer.properties.items():
            if not curve.covers(min(driven), max(driven)):
                cause = (
                    f"the envelope reaches from {min(driven):g} to {max(driven):g} K, but this table does not"
                )
                yield Mistake(cause, "extend it; nothing is extrapolated", at=("wall", "layers", index, name))
    for index, surrogate in enumerate(case.surrogates):
        for cause, remedy in _unfit(case, surrogate, envelope):
            yield Mistake(cause, remedy, at=("surrogates", index))


def _reached(wall: Wall, envelope: Envelope) -> list[float]:
    """Temperatures between which the wall stays. A heat flux adds its drop across the wall and the film."""
    outer, radii = envelope.outer, wall.edges
    resistance = sum(
        math.log(radii[index + 1] / radii[index]) / layer.conductivity.y.min()
        for index, layer in enumerate(wall.layers)
    ) + (1 / (envelope.films[0] * wall.inner_radius) if envelope.films else 0)
    drop = outer.heat_flux.y[0] * wall.outer_radius * resistance
    given = [*envelope.temperatures, *outer.temperature.y[outer.temperature.y > 0]]
    return [*given, *(each + drop for each in envelope.temperatures)]


def _unfit(
    case: "WallCase", model: Trained | WallOperator | Outside, envelope: Envelope
) -> Iterator[tuple[str, str]]:
    if isinstance(model, WallOperator):
        for each in case.scenarios:
            for way in of_another_form(envelope, each.build()) if model.applies_to(each.name) else ():
                yield f"{model.name} learns the envelope, and cannot predict '{each.name}': {way}", ELSEWHERE
    elif not model.applies_to(NAME):
        return
    elif isinstance(model, Trained):
        if not model.trained_on:
            visiting = "give it `trained_on:`, " * ("T_inner" in model.inputs)
            remedy = f"{visiting}use `kind: wall-operator`, or {ELSEWHERE}"
            yield f"{model.name} is fitted to each scenario anew, so it cannot meet the envelope", remedy
    elif model.kind == "predictions":
        yield "a search needs the model itself, which a file of predictions is not", ELSEWHERE
    elif not envelope.films and {"T_fluid", "h_inner"}.intersection(model.columns):
        yield "the envelope has no T_fluid or h_inner, as its inner face is held", ELSEWHERE
    elif model.history and model.history.length < envelope.duration * (1 - 1e-9):
        yield (
            f"its history ends at {model.history.length:g} s, before the envelope does",
            "shorten the envelope",
        )
