"""Trains the harness's own surrogates of the hot leg, and makes them ready to predict."""

from pathlib import Path

import numpy as np

from harness.core.digest import seed_for
from harness.core.errors import refuse
from harness.core.types import Array, Samples
from harness.execution.cores import usable_cores
from harness.jobs import Workspace
from harness.problems.course import Course
from harness.problems.fitting import load_network
from harness.problems.hot_leg.kinds import DeepOnet, LocalGp, Trained
from harness.problems.hot_leg.nodal import NodalModel
from harness.problems.hot_leg.outside import listed_runs
from harness.problems.hot_leg.reference import HotLegReference
from harness.problems.hot_leg.schema import HotLegCase
from harness.problems.hot_leg.surrogates.lesson import Lesson
from harness.problems.problem import Entrant
from harness.training.device import resolve_device, usable_memory

MOST_PROCESS_RUNS = 2000


def course(case: HotLegCase, surrogate: Trained, reference: HotLegReference, workspace: Workspace) -> Course:
    campaign, settings = reference.campaign, surrogate.settings
    # The published networks give three fields on the centre plane and nothing else.
    published = isinstance(surrogate, DeepOnet)
    fields = list(reference.fields if published else campaign.fields)
    nodes = campaign.plane if published else len(campaign.nodes)

    def samples(split: str) -> Samples:
        runs = campaign.runs(split)
        values = np.empty((len(runs), len(fields), nodes), np.float32)
        for index, name in enumerate(fields):
            values[:, index] = campaign.fields[name][runs, :nodes]
        return Samples(campaign.parameters[runs], values)  # type: ignore[arg-type]

    lesson = Lesson(
        campaign.nodes[:nodes], samples("train"), samples("validation"), seed_for(case.seed, surrogate.name)
    )
    large = False
    if published:
        from harness.problems.hot_leg.surrogates import deeponet  # torch is imported only when it is used.

        stacks = deeponet.architecture(lesson, settings["branch"], settings["trunk"], settings["head"])
        needed, usable = (
            deeponet.memory_needed(lesson, stacks),
            usable_memory(resolve_device(workspace.device)),
        )
        if needed > usable:
            cause = f"training needs about {needed / 1e9:.1f} GB, but there is {usable / 1e9:.1f} GB"
            raise refuse(cause, "use `preset: cpu` or smaller layers", "surrogates", _place(case, surrogate))
        large = needed * usable_cores() > usable
    if isinstance(surrogate, LocalGp):
        from harness.problems.hot_leg.dimensions import similarity_of

        if len(lesson.train.points) > MOST_PROCESS_RUNS:
            cause = (
                f"local-gp takes at most {MOST_PROCESS_RUNS:,} training runs, as its cost is cubic in them"
            )
            raise refuse(cause, "use `kind: pod-deeponet`", "surrogates", _place(case, surrogate))
        similarity = similarity_of(reference.conditions, fields, campaign.parameters)
        settings |= {"similarity": similarity, "rooted": [name == "tke" for name in fields]}
    card = {
        "kind": surrogate.kind,
        "inputs": campaign.parameter_names,
        "outputs": fields,
        "scenario": "train",
    }
    return Course(
        f"Training {surrogate.name}",
        _module(surrogate),
        lesson,
        settings,
        card,
        surrogate.members,
        large=large,
    )


def trained_entrant(surrogate: Trained, reference: HotLegReference, file: Path, device: str) -> Entrant:
    """The model as its file holds it, never as it was in memory."""
    card, network = load_network(_module(surrogate), file, device)
    campaign = reference.campaign

    def at_nodes(parameters: Array) -> dict[str, Array]:
        return dict(zip(card.outputs, network(parameters).swapaxes(0, 1), strict=True))

    notes = [
        f"Inputs: {', '.join(card.inputs)}. Outputs: {', '.join(card.outputs)}, at the nodes and "
        "interpolated between them in pipe coordinates.",
        f"Fitted to {len(campaign.runs('train'))} training runs, with {len(campaign.runs('validation'))} for "
        f"validation, on {card.hardware}. {card.training}",
    ]
    seen = listed_runs(campaign, ("train", "validation"))
    return Entrant(NodalModel(at_nodes, reference.nodes), "verified", notes, seen=seen, file=file, card=card)


def _place(case: HotLegCase, surrogate: Trained) -> int:
    return [each.name for each in case.surrogates].index(surrogate.name)


def _module(surrogate: Trained) -> str:
    return f"harness.problems.hot_leg.surrogates.{surrogate.module}"
