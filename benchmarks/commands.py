"""Times each command on an outside model, and a run at ten times the usual size in each direction.

    python benchmarks/commands.py

The model looks its answers up in a table of the reference, so it passes and its own calls are quick.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from measure import CASES, command

HISTORY = "{unit: K, points: [[0, 600], [600, 470], [30000, 470]]}"
MODEL = """
import time
import numpy as np
table, spent = np.load("table.npy"), open("../spent.txt", "a", buffering=1)
def predict(x):
    started = time.perf_counter()
    a, b = np.minimum(x[:, 0], 3000) * 4, (x[:, 1] - 1.025) * 4000
    i, j = np.minimum(a.astype(int), 11999), np.clip(b.astype(int), 0, 599)
    a, b = a - i, b - j
    early, late = ((1 - b) * table[row, j] + b * table[row, j + 1] for row in (i, i + 1))
    print(time.perf_counter() - started, file=spent)
    return (1 - a) * early + a * late
"""
API = "import harness; assert harness.run('case.yaml')"


def case(nodes: int = 100, step: float = 1, scenarios: int = 1, more_requirements: int = 0) -> str:
    inner = f"{{h: 5000 W/(m^2*K), fluid_temperature: {HISTORY}}}"
    scenario = "- {name: s%d, duration: 3000 s, initial: steady, inner: %s, outer: adiabatic}"
    window = "- {id: W-%d, check: accuracy, metric: rmse, window: {from: %d s, to: 3000 s}, at_most: 1 K}"
    lines = [
        f"id: gate\nproblem: pressurizer-wall\nwall: {{include: {CASES / 'common/wall.yaml'}}}",
        f"reference: {{nodes: {nodes}, output_step: {step} s}}",
        "surrogates: [{name: mine, kind: python, call: model.py:predict, inputs: [t, r], trained_on: none}]",
        "scenarios:",
        *(scenario % (number, inner) for number in range(scenarios)),
        f"requirements:\n- include: {CASES / 'requirements/wall.yaml'}",
        *(window % (number, 10 * number) for number in range(more_requirements)),
    ]
    return "\n".join(lines) + "\n"


def prepare(folder: Path) -> None:
    from harness.problems.wall.solvers.modes import ModalSolver
    from harness.registry import load_case

    (folder / "model.py").write_text(MODEL)
    (folder / "case.yaml").write_text(case())
    given = load_case(folder / "case.yaml").case
    field = ModalSolver(given.wall.build())(given.scenarios[0].build())
    np.save(folder / "table.npy", field.on_grid(np.linspace(0, 3000, 12001), np.linspace(1.025, 1.175, 601)))


def python(folder: Path, code: str) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", code], cwd=folder, check=True)
    return time.perf_counter() - started


def each_command(folder: Path) -> None:
    spent = folder.parent / "spent.txt"
    command(folder, "run", "--no-pdf", "--out=first")
    turns = []
    for _ in range(9):
        alone = command(folder, "run", "--no-pdf", "--jobs=1")[0]
        spent.write_text("")
        gate = command(folder, "run", "--no-pdf")[0]
        turns.append((gate, alone, np.loadtxt(spent).sum(), python(folder, "import torch")))
    gate, alone, model, torch = np.median(turns, axis=0)
    print(f"A warm gate: {gate:.2f} s, of which the model {model:.2f} s. `import torch`: {torch:.2f} s.")
    print(f"That is the model's calls plus {(gate - model) / torch:.2f} times the import.")
    print(f"With --jobs 1: {alone:.2f} s, and {(alone - model) / torch:.1f} times.\n")
    command(folder, "reference", "case.yaml", "--out=data")
    print("| Command | Time, s |\n|---|---|")
    print(f"| `harness.run` in a new Python, nothing published | {python(folder, API):.2f} |")
    for line in (
        "run",
        "validate",
        "reference case.yaml --out data",
        "inspect data/s0.csv",
        "verify reports",
        "compare first reports",
        "report reports/gate --out again-{}",
        "--help",
    ):
        seconds = [command(folder, *line.format(turn).split())[0] for turn in range(3)]
        print(f"| `harness {line.split()[0]}` | {statistics.median(seconds):.2f} |", flush=True)


def ten_times(folder: Path) -> None:
    print("\n| Ten times the | Time, s | Peak memory, MB |\n|---|---|---|")
    for number, (name, text) in enumerate(
        {
            "(usual)": case(nodes=101),
            "Nodes": case(nodes=1000),
            "Steps": case(step=0.1),
            "Scenarios": case(scenarios=10),
            "Requirements": case(more_requirements=144),
        }.items()
    ):
        (folder / "case.yaml").write_text(text)
        seconds, memory = command(folder, "run", f"--out=large-{number}")
        print(f"| {name} | {seconds:.1f} | {memory:.0f} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch, "case")
        work.mkdir()
        os.environ["NUMBA_CACHE_DIR"] = str(work / ".harness-cache/numba")
        prepare(work)
        each_command(work)
        ten_times(work)
