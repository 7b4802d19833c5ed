"""`harness run`: validate everything, then evaluate and publish each case."""

import json
import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from harness.cache import take
from harness.case.inputs import changed_during_run
from harness.case.load import CaseFile
from harness.commands.cases import load_cases, load_swapped, require_folders
from harness.commands.counterexamples import write_counterexamples
from harness.commands.display import console_display
from harness.commands.workspace import open_workspace
from harness.core.digest import file_digest
from harness.core.types import Progress
from harness.gate.compare import Baseline
from harness.jobs import Job, Workspace
from harness.record.files import write_record
from harness.record.folder import EvidenceFolder
from harness.record.history import earlier_runs, last_results
from harness.record.schema import Record
from harness.record.standing import passes
from harness.registry import PROBLEMS
from harness.report.documents import prepare_documents, write_documents
from harness.report.pdf import require_pdf_libraries
from harness.report.suite import retire_suite, write_suite
from harness.report.wording import difference, outcome
from harness.training.device import resolve_device


class _Outcome(NamedTuple):
    passed: bool
    lines: list[str]


def run_cases(
    paths: Sequence[Path],
    out: Path,
    cache: Path,
    device: str,
    pdf: bool,
    against: Path | None,
    swaps: Sequence[str],
    strict: bool,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> bool:
    """Whether every case passed."""
    sources = load_cases(paths, swaps, strict)
    require_folders(out, cache)
    baseline, ids = Baseline.read(against) if against else None, [source.case.id for source in sources]
    with open_workspace(cache, device, jobs, scheduler, console_display, len(sources) == 1) as workspace:
        clear_the_way(sources, out, workspace, pdf, baseline)
        passed = _run_all([_CaseRun(source, swaps, out, workspace, pdf, baseline) for source in sources])
    # A folder is a whole suite, from which a case could vanish unnoticed.
    whole = any(path.is_dir() for path in paths)
    dropped = baseline.dropped(ids) if baseline and whole else []
    for finding in dropped:
        print(difference(finding))
    for file in write_suite(out, ids, pdf, dropped):
        print(f"All cases: {file}")
    return passed and not dropped


def clear_the_way(
    sources: Sequence[CaseFile], out: Path, workspace: Workspace, pdf: bool, baseline: Baseline | None
) -> None:
    """Refuses what cannot be published, and then moves the cases' earlier evidence out of view."""
    if baseline:
        baseline.require([source.case.id for source in sources])
    folders = [EvidenceFolder(out, source.case.id) for source in sources]
    for folder in folders:
        folder.require_ours(
            [workspace.cache.folder, *(file for source in sources for file in source.inputs.digests)]
        )
    if pdf:
        workspace.aside.begin(require_pdf_libraries)
        PROBLEMS[sources[0].case.problem].problem()  # Imported meanwhile.
        workspace.aside.do(require_pdf_libraries)
    workspace.aside.begin(partial(prepare_documents, pdf))
    # Now, so that no case of a run that dies part-way still shows its old verdict.
    retire_suite(out)
    for folder in folders:
        folder.retire()


def publish(
    source: CaseFile, out: Path, workspace: Workspace, pdf: bool, baseline: Baseline | None
) -> Record:
    """The process that holds the folder's lock is the only one that writes into it."""
    folder = EvidenceFolder(out, source.case.id)
    with folder.replacing() as draft:
        retire_suite(out)  # Another run may have written one meanwhile.
        record = _write_evidence(source, folder, draft, workspace, baseline)
        with workspace.display(f"Writing the report of {record.id}"):
            write_documents(record, draft, pdf, source.case.report.templates, workspace.aside)
    return record


class _CaseRun:
    """One case, from its file to its published folder, in whichever process takes it."""

    def __init__(
        self,
        source: CaseFile,
        swaps: Sequence[str],
        out: Path,
        workspace: Workspace,
        pdf: bool,
        baseline: Baseline | None,
    ) -> None:
        self.source: CaseFile | None = source
        self.id, self.file, self.digests = source.case.id, source.tree.file, dict(source.inputs.digests)
        self.swaps, self.strict, self.workspace = swaps, source.strict, workspace
        self.out, self.pdf, self.baseline = out, pdf, baseline

    def __getstate__(self) -> dict[str, Any]:
        """A case can hold gigabytes of imported runs, so a worker reads it again."""
        return vars(self) | {"source": None}

    def __call__(self) -> _Outcome:
        record = publish(self.source or self._read_again(), self.out, self.workspace, self.pdf, self.baseline)
        first, *rest = outcome(record)
        report = self.out / self.id / ("report.pdf" if self.pdf else "report.html")
        return _Outcome(passes(record), [f"{first}  {report}", *rest])

    def into(self, file: Path, progress: Progress) -> None:
        file.write_text(json.dumps(self()))

    def _read_again(self) -> CaseFile:
        source = load_swapped(self.file, self.swaps, self.strict)
        for file, _ in sorted(self.digests.items() ^ source.inputs.digests.items()):
            raise changed_during_run(file)
        return source


def _run_all(runs: Sequence[_CaseRun]) -> bool:
    """Each verdict is printed as soon as its evidence is in place."""
    workspace, passed = runs[0].workspace, []

    def announce(told: _Outcome) -> None:
        print("".join(f"{line}\n" for line in told.lines), end="", flush=True)
        passed.append(told.passed)

    def collect(entry: Path) -> None:
        announce(_Outcome(*json.loads(take(entry))))

    if len(runs) == 1:
        announce(runs[0]())
        return passed[0]
    # Timings on a GPU that another case is training on would mean nothing.
    alone = resolve_device(workspace.device) == "cuda"
    entries = [workspace.cache.scratch(".json") for _ in runs]
    workspace.complete(
        *(
            Job(f"Case {run.id}", entry, run.into, alone, partial(collect, entry))
            for run, entry in zip(runs, entries, strict=True)
        )
    )
    return passed == [True] * len(runs)


def _write_evidence(
    source: CaseFile, folder: EvidenceFolder, draft: Path, workspace: Workspace, baseline: Baseline | None
) -> Record:
    from harness.pipeline import evaluate  # Bad input is refused before this is paid for.

    runs = folder.earlier()
    record, models = evaluate(source, workspace, last_results(runs))
    record = record.model_copy(update={"earlier_runs": earlier_runs(runs, record.requirements)})
    if baseline:
        record = baseline.applied_to(record)
    source.inputs.require_unchanged()
    copies = models | {name: source.inputs.folder / key for name, key in record.copies.items()}
    for name, held in record.held_files.items():
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        if file_digest(shutil.copyfile(copies[name], draft / name)) != held:
            raise changed_during_run(copies[name])
    write_counterexamples(record, draft, folder.path, source.inputs.folder)
    write_record(record, draft)
    return record
