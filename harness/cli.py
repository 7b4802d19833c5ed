"""The `harness` command. Each command imports its work only when it runs, so that --help is instant."""

import os
import sys
import traceback
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from harness import __version__
from harness.core.errors import EnvironmentFault, InputError
from harness.execution.memory import favour_speed

app = typer.Typer(
    add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False
)
baselines = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Change the committed baseline.")
app.add_typer(baselines, name="baseline")


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


Cases = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[CASE]...", help="Case files, or folders of them. Default: this folder."),
]
OneCase = Annotated[Path, typer.Argument(metavar="CASE", help="A case file.")]
EvidencePath = Annotated[
    Path, typer.Argument(metavar="DIR", help="Evidence of one case, or a folder of such.")
]
ProblemName = Annotated[str, typer.Argument(metavar="PROBLEM", help="wall or hot-leg")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="Each case's evidence goes into DIR/<id>/.")]
CacheFolder = Annotated[
    Path, typer.Option("--cache", metavar="DIR", envvar="HARNESS_CACHE", help="Keeps solves and trainings.")
]
DeviceChoice = Annotated[Device, typer.Option(help="Where the harness's own surrogates train and run.")]
JobCount = Annotated[
    int | None, typer.Option(metavar="N", help="Local processes at work. Default: one for each usable core.")
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run the jobs on this Dask cluster.")]
REPORTS, EXPORTED, CACHE = Path("reports"), Path("exported"), Path(".harness-cache")
STUDIES = Path("studies")


@app.callback(invoke_without_command=True)
def options(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """Verify and validate machine-learned surrogates of reactor thermal hydraulics.

    Exit codes: 0 every gated requirement was met; 1 one failed or could not be evaluated; 2 bad input;
    3 a fault of the harness or its environment.
    """
    if version:
        print(__version__)
        raise typer.Exit


@app.command()
def run(
    cases: Cases = None,
    out: Out = REPORTS,
    pdf: Annotated[bool, typer.Option(help="Write report.pdf, which needs Pango.")] = True,
    device: DeviceChoice = Device.AUTO,
    cache: CacheFolder = CACHE,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also fail on a regression or a weaker suite.")
    ] = None,
    model: Annotated[
        list[str] | None, typer.Option(metavar="NAME=FILE", help="Judge this file in place of the case's.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 on a pass with deviations.")] = False,
    jobs: JobCount = None,
    scheduler: Scheduler = None,
) -> None:
    """Judge each case's surrogates and write the evidence."""
    from harness.commands.run import run_cases

    passed = run_cases(
        cases or [Path()], out, cache, device.value, pdf, baseline, model or [], strict, jobs, scheduler
    )
    raise typer.Exit(0 if passed else 1)


@app.command()
def compare(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="A baseline file, or earlier evidence.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="Evidence of one case, or a folder of such.")],
) -> None:
    """Exit 1 if a result regressed or the suite was weakened."""
    from harness.commands.gate import compare_runs

    raise typer.Exit(0 if compare_runs(old, new) else 1)


@baselines.command()
def accept(
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why these results are the new baseline.")],
    folders: Annotated[
        list[Path] | None, typer.Argument(metavar="[DIR]...", help="Evidence. Default: reports.")
    ] = None,
    baseline: Annotated[Path, typer.Option(metavar="FILE")] = Path("baseline.json"),
    drop: Annotated[list[str] | None, typer.Option(metavar="ID", help="Take this case out.")] = None,
) -> None:
    """Make passing evidence the baseline."""
    from harness.commands.gate import accept_baseline

    accept_baseline(folders or ([] if drop else [REPORTS]), baseline, reason, drop or [])


@app.command()
def verify(
    folder: EvidencePath = REPORTS,
    key: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A public key that must have signed. Repeatable."),
    ] = None,
) -> None:
    """Exit 1 if evidence was altered. Nothing in it is run."""
    from harness.commands.verify import verify_evidence

    raise typer.Exit(0 if verify_evidence(folder, key or []) else 1)


@app.command()
def sign(
    folder: EvidencePath,
    key: Annotated[Path, typer.Option(metavar="FILE", help="Your private Ed25519 key, as PEM or OpenSSH.")],
    name: Annotated[str, typer.Option(metavar="TEXT", help="Your name.")],
    role: Annotated[str, typer.Option(metavar="TEXT", help="As what you sign.")],
) -> None:
    """Add your signature to evidence that verifies."""
    from harness.commands.verify import sign_evidence

    sign_evidence(folder, key, name, role)


@app.command()
def reproduce(
    folder: EvidencePath,
    case: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The original case, among its files.")
    ] = None,
    device: DeviceChoice = Device.AUTO,
    cache: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Reuse these solves and trainings. Default: none.")
    ] = None,
    jobs: JobCount = None,
    scheduler: Scheduler = None,
) -> None:
    """Run the case again, its models' code too, and exit 1 if the results differ."""
    from harness.commands.reproduce import reproduce_evidence

    raise typer.Exit(0 if reproduce_evidence(folder, case, cache, device.value, jobs, scheduler) else 1)


@app.command()
def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder that holds record.json.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The documents go here.")] = Path("rendered"),
    pdf: Annotated[bool, typer.Option(help="Write report.pdf, which needs Pango.")] = True,
    templates: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Templates that replace those of the same name.")
    ] = None,
) -> None:
    """Draw the documents again from a record."""
    from harness.commands.report import render_again

    render_again(folder, out, pdf, templates)


@app.command()
def qualify(
    case: OneCase,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The report goes into DIR/<id>/.")] = Path(
        "qualification"
    ),
    seeds: Annotated[
        int, typer.Option(metavar="N", min=1, max=10_000, help="Repeat on this many seeds.")
    ] = 1,
    pdf: Annotated[bool, typer.Option(help="Write qualification.pdf, which needs Pango.")] = True,
    cache: CacheFolder = CACHE,
) -> None:
    """Test the case's requirements with planted faults, and the solvers with known answers."""
    from harness.commands.qualify import qualify_case

    raise typer.Exit(0 if qualify_case(case, out, cache, seeds, pdf) else 1)


@app.command()
def study(
    case: OneCase,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The report goes into DIR/<id>/.")] = STUDIES,
    pdf: Annotated[bool, typer.Option(help="Write study.pdf, which needs Pango.")] = True,
    device: DeviceChoice = Device.AUTO,
    cache: CacheFolder = CACHE,
    jobs: JobCount = None,
    scheduler: Scheduler = None,
) -> None:
    """Tune and compare trainings as the case's `studies:` declare. This gives no verdict."""
    from harness.commands.study import study_case

    study_case(case, out, cache, device.value, pdf, jobs, scheduler)


@app.command()
def init(problem: ProblemName, folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path()) -> None:
    """Write a commented, runnable case and its requirements."""
    from harness.commands.init import write_starter

    write_starter(problem, folder)


@app.command()
def validate(cases: Cases = None) -> None:
    """List the mistakes in cases and their files."""
    from harness.commands.cases import load_cases

    for source in load_cases(cases or [Path()]):
        print(f"{source.tree.file}: valid")


@app.command()
def inspect(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A data file, an OpenFOAM case or an ONNX model.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print it as JSON.")] = False,
    part: Annotated[str | None, typer.Option(metavar="NAME", help="A sheet, curve, block or time.")] = None,
) -> None:
    """Show what a data file holds, and the case lines that would use it."""
    from harness.commands.inspect import inspect_file

    inspect_file(file, part, as_json)


@app.command()
def reference(
    case: OneCase,
    out: Annotated[Path, typer.Option(metavar="DIR", help="One CSV for each scenario or run goes here.")],
    cache: CacheFolder = CACHE,
    regenerate: Annotated[
        bool, typer.Option("--regenerate", help="Solve a stored campaign again and show the difference.")
    ] = False,
    jobs: JobCount = None,
    scheduler: Scheduler = None,
) -> None:
    """Write a case's reference data alone."""
    from harness.commands.reference import write_reference

    write_reference(case, out, cache, regenerate, jobs, scheduler)


@app.command()
def queries(
    case: OneCase,
    out: Annotated[Path, typer.Option(metavar="DIR", help="One CSV for each model goes here.")] = Path(),
    cache: CacheFolder = CACHE,
) -> None:
    """Write the points at which a model's owner must give predictions."""
    from harness.commands.queries import write_query_files

    write_query_files(case, out, cache)


@app.command()
def replay(
    case: OneCase, out: Out = REPORTS, device: DeviceChoice = Device.AUTO, cache: CacheFolder = CACHE
) -> None:
    """Try the last run's counterexamples on today's models."""
    from harness.commands.replay import replay_case

    raise typer.Exit(0 if replay_case(case, out, cache, device.value) else 1)


@app.command()
def export(
    case: OneCase,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Files go into DIR/<id>/<scenario>/.")] = EXPORTED,
    surrogate: Annotated[str | None, typer.Option(metavar="NAME", help="Only this surrogate.")] = None,
    scenario: Annotated[str | None, typer.Option(metavar="NAME", help="Only this scenario.")] = None,
    device: DeviceChoice = Device.AUTO,
    cache: CacheFolder = CACHE,
) -> None:
    """Write the surrogates that the harness trains as ONNX."""
    from harness.commands.export import export_case

    export_case(case, out, surrogate, scenario, cache, device.value)


@app.command()
def schema(problem: ProblemName) -> None:
    """Print the JSON Schema of a case, for editors."""
    from harness.commands.init import schema_text

    print(schema_text(problem))


def main() -> None:
    # All sums are done on one thread, and starting the others slows every import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    favour_speed()
    try:
        app(prog_name="harness")
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except (EnvironmentFault, OSError, MemoryError) as error:
        print(f"The run could not be completed: {error or 'out of memory'}", file=sys.stderr)
        sys.exit(3)
    except Exception:
        traceback.print_exc()
        print("This is a fault of the harness. No verdict was reached.", file=sys.stderr)
        sys.exit(3)
