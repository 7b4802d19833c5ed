"""case file → reference data → surrogates → checks → record. Nothing is published here."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from harness.case.load import CaseFile
from harness.case.surrogate import Surrogate
from harness.checks.examiner import Examiner
from harness.checks.trial import Trial
from harness.core.digest import file_digest
from harness.core.errors import InputError, ModelFault
from harness.core.types import Reference
from harness.jobs import Workspace, one_blas_thread
from harness.problems.problem import Bench, Entrant, Problem
from harness.provenance import organisation, provenance, requirement_entries
from harness.record.environment import environment
from harness.record.exhibits import Exhibits
from harness.record.schema import (
    AmendmentEntry,
    Assessment,
    DeviationEntry,
    Method,
    Record,
    ReferenceEntry,
    Result,
)
from harness.record.standing import settled
from harness.registry import PROBLEMS
from harness.remembered import remembering
from harness.report.frame import draw_ahead


@dataclass
class _Findings:
    references: list[ReferenceEntry] = field(default_factory=list)
    assessments: list[Assessment] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    models: dict[str, Path] = field(default_factory=dict)


def evaluate(
    source: CaseFile, workspace: Workspace, earlier: Sequence[Result] = ()
) -> tuple[Record, dict[str, Path]]:
    """The record, and where the cache holds each model file that it names."""
    case, entry, findings = source.case, PROBLEMS[source.case.problem], _Findings()
    with working_on(source), remembering(workspace.cache):
        problem = entry.open(source, workspace)
        for scenario in case.scenario_names:
            bench = problem.bench(scenario)
            described = bench.describe_reference()
            _draw_ahead(described.exhibits, workspace)
            findings.references.append(described.model_copy(update={"fingerprint": bench.fingerprint()}))
            surrogates = [surrogate for surrogate in case.surrogates if surrogate.applies_to(scenario)]
            bench.prepare(surrogates)
            examiner = Examiner(bench.reference, entry.checks(), case.seed, earlier)
            for surrogate in surrogates:
                _assess(source, bench, examiner, surrogate, workspace, findings)
    return settled(_record(source, problem, findings)), findings.models


@contextmanager
def working_on(source: CaseFile) -> Iterator[None]:
    """One thread, and a line for mistakes that show only now."""
    try:
        with one_blas_thread():
            yield
    except InputError as error:
        raise source.located(error) from None


def trial_of(entrant: Entrant, examiner: Examiner) -> Trial[Reference]:
    seen = entrant.independence == "trained"
    reference, seed = examiner.reference, examiner.truth.seed
    return Trial(entrant.model, reference, seed, seen, entrant.clock, entrant.seen, entrant.samples_only)


def _assess(
    source: CaseFile,
    bench: Bench,
    examiner: Examiner,
    surrogate: Surrogate,
    workspace: Workspace,
    findings: _Findings,
) -> None:
    reference = bench.reference
    requirements = [each for each in source.case.requirements if each.applies_to(reference.name)]
    label = f"Checking {surrogate.name} on {reference.name}"
    with workspace.display(label) as progress, bench.entrant(surrogate) as entrant:
        trial, scores = trial_of(entrant, examiner), None
        try:
            exhibits = bench.describe_trial(trial, entrant)
        except ModelFault as fault:
            # A model that breaks anywhere passes nothing, even where no requirement looks.
            exhibits = Exhibits(notes=[*entrant.notes, str(fault)])
            findings.results += [
                r for each in requirements for r in examiner.not_evaluated(surrogate, each, str(fault))
            ]
        else:
            _draw_ahead(exhibits, workspace)
            scores = None if trial.trained_on_reference else bench.scores(trial)
            results: list[Result] = []
            for done, requirement in enumerate(requirements, start=1):
                accepted = [
                    each.worst(requirement)
                    for each in source.case.deviations
                    if (each.requirement, each.scenario) == (requirement.id, reference.name)
                ]
                if requirement.timed:
                    workspace.aside.wait()
                results += examiner.examine(trial, surrogate, requirement, accepted)
                progress(done, len(requirements))
            results, more = bench.conclude(trial, surrogate, results)
            findings.results += results
            _draw_ahead(more, workspace)
            exhibits += more
    name = f"models/{reference.name}/{surrogate.name}.safetensors"
    if entrant.file:
        findings.models[name] = entrant.file
    findings.assessments.append(
        Assessment(
            surrogate=surrogate.name,
            kind=surrogate.kind,
            scenario=reference.name,
            gated=surrogate.gated,
            independence=entrant.independence,
            model_file=name if entrant.file else None,
            model_sha256=file_digest(entrant.file) if entrant.file else None,
            device=entrant.card.device if entrant.card else None,
            precision=entrant.card.precision if entrant.card else None,
            metrics=scores,
            exhibits=exhibits,
            unscored=bench.unscored(entrant),
            swapped_in=source.inputs.swapped.get(surrogate.name),
        )
    )


def _draw_ahead(exhibits: Exhibits, workspace: Workspace) -> None:
    for figure in exhibits.figures:
        workspace.aside.begin(partial(draw_ahead, figure))


def _record(source: CaseFile, problem: Problem, findings: _Findings) -> Record:
    """Its verdict is yet to be settled."""
    case, checks = source.case, PROBLEMS[source.case.problem].checks()
    used = {requirement.check for requirement in case.requirements}
    by_id = {each.id: each for each in case.requirements}

    def amended(action: str) -> list[AmendmentEntry]:
        return [
            AmendmentEntry(requirement=each.requirement, reason=each.reason, change=each.change)
            for each in source.amendments
            if each.action == action
        ]

    return Record(
        verdict="incomplete",
        id=case.id,
        title=case.title or case.id,
        problem=case.problem,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        intended_use=case.intended_use,
        assumptions=list(case.assumptions),
        scope=problem.scope,
        results=findings.results,
        requirements=requirement_entries(source, findings.results),
        deviations=[
            DeviationEntry(
                **each.model_dump(mode="json", exclude={"worst_accepted"}),
                worst_accepted=each.worst(by_id[each.requirement]),
            )
            for each in case.deviations
        ],
        omitted=amended("omitted"),
        overridden=amended("overridden"),
        methods=[
            Method(check=name, text=check.method, equation=check.equation)
            for name, check in checks.items()
            if name in used
        ],
        references=findings.references,
        assessments=findings.assessments,
        case=case.model_dump(mode="json", by_alias=True, exclude_none=True),
        case_exhibits=problem.describe_case(),
        envelope=problem.describe_envelope(),
        branding=organisation(case).model_copy(update={"document_number": case.report.document_number}),
        environment=environment(case.seed),
        strict=source.strict,
        **provenance(source),
    )
