"""Trains the harness's own wall surrogates, each on what it is meant to learn from, and hands them out."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from pathlib import Path

from harness.case.surrogate import Surrogate
from harness.core.digest import seed_for
from harness.jobs import Workspace
from harness.problems.course import Course, complete
from harness.problems.problem import Entrant
from harness.problems.wall import entrants
from harness.problems.wall.envelope.family import NAME
from harness.problems.wall.envelope.reference import EnvelopeReference
from harness.problems.wall.kinds import Trained, WallOperator
from harness.problems.wall.reference import WallReference
from harness.problems.wall.surrogates import operator
from harness.record.model_file import read_model

Here = WallReference | EnvelopeReference


class School:
    def __init__(
        self, workspace: Workspace, solved: Callable[[str], WallReference], envelope: EnvelopeReference | None
    ) -> None:
        self.workspace, self.solved, self.envelope = workspace, lru_cache(maxsize=1)(solved), envelope
        self._lessons: dict[str, operator.Lesson] = {}
        # By the model's name and the scenario that it is judged on.
        self.files: dict[tuple[str, str], Path] = {}

    def train(self, surrogates: Sequence[Surrogate], here: Here) -> None:
        own = [each for each in surrogates if isinstance(each, Trained | WallOperator)]
        files = complete(self.workspace, [self._course(each, here) for each in own])
        self.files |= {(each.name, here.name): file for each, file in zip(own, files, strict=True)}

    def entrant(
        self, surrogate: Surrogate, here: Here, given: frozenset[str]
    ) -> AbstractContextManager[Entrant]:
        file, device = self.files[surrogate.name, here.name], self.workspace.device
        if isinstance(surrogate, Trained):
            home = self._home(surrogate, here)
            if home is here:
                return nullcontext(entrants.trained_entrant(surrogate, home, file, device, given))
            return nullcontext(entrants.visiting_entrant(surrogate, home, here, file, device, given))
        assert isinstance(surrogate, WallOperator)
        (card, weights), lesson = read_model(file), self.lesson(surrogate)
        leaked = isinstance(here, WallReference) and any(
            map(here.repeats, [*lesson.train, *lesson.validation])
        )
        notes = [
            f"Inputs: the histories of {' and '.join(card.inputs[:-2])} so far, t and r.",
            f"Fitted once to {len(lesson.train)} random transients of the envelope, with "
            f"{len(lesson.validation)} for validation, on {card.hardware}. {card.training}",
        ]
        model = operator.Operator(weights)
        return nullcontext(
            Entrant(model, "trained" if leaked else "verified", notes, seen=given, file=file, card=card)
        )

    def lesson(self, surrogate: WallOperator) -> operator.Lesson:
        if surrogate.name not in self._lessons:
            self._lessons[surrogate.name] = self._drawn(surrogate)
        return self._lessons[surrogate.name]

    def _drawn(self, surrogate: WallOperator) -> operator.Lesson:
        assert self.envelope
        reference, films = self.envelope, self.envelope.envelope.films or (0, 0)
        train, validation = (
            [
                reference.envelope.scenario(point)
                for point in reference.draw(f"{surrogate.name} {split}", count)
            ]
            for split, count in (
                ("training", surrogate.train_scenarios),
                ("validation", surrogate.validation_scenarios),
            )
        )
        seed = seed_for(reference.seed, surrogate.name)
        return operator.Lesson(reference.truth, train, validation, (films[0] * films[1]) ** 0.5, seed)

    def _course(self, surrogate: Trained | WallOperator, here: Here) -> Course:
        if isinstance(surrogate, Trained):
            return entrants.course(surrogate, self._home(surrogate, here))
        lesson = self.lesson(surrogate)
        histories = ["T_fluid", "h_inner"] if lesson.film else ["T_inner"]
        card = {
            "kind": surrogate.kind,
            "inputs": [*histories, "t", "r"],
            "outputs": here.fields,
            "scenario": NAME,
        }
        label, settings = f"Training {surrogate.name} on the envelope", {"filters": surrogate.filters}
        return Course(label, operator.__name__, lesson, settings, card)

    def _home(self, surrogate: Trained, here: Here) -> WallReference:
        if surrogate.trained_on in (None, here.name):
            assert isinstance(here, WallReference)
            return here
        return self.solved(str(surrogate.trained_on))
