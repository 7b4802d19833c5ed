"""Makes each kind of surrogate ready to predict a scenario."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from harness.adapters.adapter import Adapter, stacked
from harness.adapters.kinds import Setting
from harness.adapters.predictions import distinct_rows
from harness.case.outside import OutsideSurrogate
from harness.core.digest import seed_for
from harness.core.types import Array, Independence, Samples
from harness.problems.course import Course
from harness.problems.fitting import load_network
from harness.problems.outside import open_outside
from harness.problems.problem import Entrant
from harness.problems.wall.binding import Binding, BoundModel
from harness.problems.wall.envelope.reference import EnvelopeReference
from harness.problems.wall.kinds import SI_UNITS, Outside, Trained
from harness.problems.wall.reference import WallReference
from harness.problems.wall.surrogates.lesson import Lesson


def course(surrogate: Trained, reference: WallReference) -> Course:
    binding = Binding(surrogate.inputs, reference)
    train, validation = (
        Samples(stacked(binding.columns(points), binding.names, {}), values)
        for points, values in _splits(surrogate, reference).values()
    )
    seed = seed_for(reference.seed, reference.name, surrogate.name)
    lesson = Lesson(reference.wall, reference.scenario, reference.start, train, validation, seed)
    card = {
        "kind": surrogate.kind,
        "inputs": surrogate.inputs,
        "outputs": reference.fields,
        "scenario": reference.name,
    }
    label = f"Training {surrogate.name} on {reference.name}"
    return Course(label, _module(surrogate), lesson, surrogate.settings, card, surrogate.members)


def trained_entrant(
    surrogate: Trained, reference: WallReference, file: Path, device: str, given: frozenset[str]
) -> Entrant:
    """The model as its file holds it, never as it was in memory."""
    card, network = load_network(_module(surrogate), file, device)
    binding, splits = Binding(card.inputs, reference), _splits(surrogate, reference)
    leaked = any(reference.in_test(split.points).any() for split in splits.values())
    sampling = {"latin-hypercube": "Latin hypercube", "sobol": "Sobol", "random": "random"}[
        surrogate.sampling
    ]
    notes = [
        binding.describe(),
        f"Fitted to {surrogate.train_points:,} training points, with {surrogate.validation_points:,} for "
        f"validation ({sampling} designs), on {card.hardware}. {card.training}",
        "It was trained on the FTCS solution of this transient, and not on the imported temperatures."
        if reference.imported
        else "Its test points come from the transient that it was trained on. They measure interpolation, "
        "and show nothing about another transient.",
    ]
    independence: Independence = "trained" if leaked else "verified"
    model = BoundModel(Adapter(lambda tensors: [network(tensors[0])], [card.inputs], card.outputs), binding)
    return Entrant(model, independence, notes, seen=given, file=file, card=card, splits=splits)


def visiting_entrant(
    surrogate: Trained,
    home: WallReference,
    here: WallReference | EnvelopeReference,
    file: Path,
    device: str,
    given: frozenset[str],
) -> Entrant:
    """A model that was fitted to one transient, on others."""
    at_home, binding = trained_entrant(surrogate, home, file, device, given), Binding(surrogate.inputs, here)
    assert isinstance(at_home.model, BoundModel)
    learned = Binding(surrogate.inputs, home).columns(at_home.splits["training"].points)
    radii = np.linspace(home.wall.inner_radius, home.wall.outer_radius, 12)[1:-1]
    met = [
        binding.columns(np.column_stack([np.linspace(0, each.duration, 502)[1:-1], np.tile(radii, 50)]), each)
        for each in here.scenarios
    ]
    outside = [
        np.any(
            [(each[name] < values.min()) | (each[name] > values.max()) for name, values in learned.items()],
            axis=0,
        )
        for each in met
    ]
    spans = "; ".join(f"{name} {values.min():.4g} to {values.max():.4g}" for name, values in learned.items())
    note = (
        f"It was trained on {home.name} alone ({spans}, in SI units). At {np.mean(outside):.0%} of a sample "
        "of points here, an input lies outside those ranges. Within them, the combination may still be new."
    )
    seen = isinstance(here, WallReference) and here.repeats(home.scenario)
    return replace(
        at_home,
        model=BoundModel(at_home.model.adapter, binding),
        independence="trained" if seen else "verified",
        notes=[*at_home.notes[:2], note],
        splits={},
    )


def outside_entrant(
    surrogate: Outside,
    binding: Binding,
    setting: Setting,
    given: frozenset[str],
    saw_all: bool,
    meanwhile: Callable[[], object] = lambda: None,
) -> AbstractContextManager[Entrant]:
    bind = partial(BoundModel, binding=binding)
    return open_outside(surrogate, setting, bind, [binding.describe()], given, saw_all, meanwhile)


def queries(surrogate: OutsideSurrogate, binding: Binding, given: frozenset[str]) -> Array:
    assert isinstance(binding.reference, WallReference)
    columns = binding.columns(binding.reference.scored(given).points)
    return distinct_rows(stacked(columns, surrogate.columns, surrogate.conversions_to(SI_UNITS)))


def _module(surrogate: Trained) -> str:
    return f"harness.problems.wall.surrogates.{surrogate.module}"


def _splits(surrogate: Trained, reference: WallReference) -> dict[str, Samples]:
    sizes = {"training": surrogate.train_points, "validation": surrogate.validation_points}
    return {split: reference.sample(split, surrogate.sampling, size) for split, size in sizes.items()}
