"""`harness export`: trained surrogates as ONNX files, each published only after its round trip."""

import io
import os
from collections.abc import Mapping
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from ruamel.yaml import YAML

from harness import __version__
from harness.case.load import CaseFile
from harness.case.surrogate import Surrogate
from harness.commands.cases import require_folders
from harness.commands.display import console_display
from harness.commands.workspace import open_workspace
from harness.core.digest import file_digest
from harness.core.errors import EnvironmentFault, InputError, Mistake
from harness.pipeline import working_on
from harness.record.blueprint import Blueprint
from harness.record.model_file import read_model
from harness.registry import PROBLEMS, load_case

NODES = ".nodes.csv"


def export_case(
    file: Path, out: Path, name: str | None, scenario: str | None, cache: Path, device: str
) -> None:
    source = load_case(file)
    case = source.case
    targets = {
        (each, surrogate.name): (surrogate, out / case.id / each / f"{surrogate.name}.onnx")
        for each, surrogate in _chosen(source, name, scenario)
    }
    require_folders(cache, *(target.parent for _, target in targets.values()))
    planned = (file for _, target in targets.values() for file in (target, target.with_suffix(NODES)))
    if taken := [file for file in planned if os.path.lexists(file)]:
        remedy = "choose another --out; nothing was written"
        raise InputError(*(Mistake("this file would be overwritten", remedy, str(file)) for file in taken))
    if missing := [module for module in ("onnx", "onnxruntime", "onnxscript") if not find_spec(module)]:
        raise EnvironmentFault(f"exporting needs {', '.join(missing)}. Install the harness's extra `onnx`.")

    entries, failed = [], []
    with open_workspace(cache, device, display=console_display) as workspace, working_on(source):
        problem = PROBLEMS[case.problem].open(source, workspace)
        for (each, _), (surrogate, target) in targets.items():
            bench = problem.bench(each)
            bench.prepare([surrogate])
            blueprint = bench.blueprint(surrogate)
            print(f"{surrogate.name} on {each}:")
            if _export(blueprint, target, {"case": case.id, "scenario": each, "kind": surrogate.kind}):
                entries.append(_case_entry(surrogate, each, blueprint, target, file.parent))
            else:
                failed.append(f"{surrogate.name} on {each}")
    if entries:
        print(f"An export is no verdict. To judge the files, add under `surrogates:` in {file}:")
        print(*(f"  - {_one_line(entry)}" for entry in entries), sep="\n")
    if failed:
        raise EnvironmentFault(f"nothing was written for {', '.join(failed)}; the reasons are above.")


def _chosen(source: CaseFile, name: str | None, scenario: str | None) -> list[tuple[str, Surrogate]]:
    case, file = source.case, str(source.tree.file)
    trained = [
        (each, surrogate)
        for each in case.scenario_names
        for surrogate in case.surrogates
        if surrogate.applies_to(each) and surrogate.is_exported_from(each)
    ]
    if not trained:
        cause = "this case has no network that the harness trains, so there is nothing to export"
        raise InputError(Mistake(cause, "add such a kind; wall-operator is none", file))
    if chosen := [(s, model) for s, model in trained if scenario in (None, s) and name in (None, model.name)]:
        return chosen
    remedy = f"choose from {', '.join(f'{model.name} on {each}' for each, model in trained)}"
    raise InputError(Mistake("--surrogate and --scenario match nothing that can be exported", remedy, file))


def _export(blueprint: Blueprint, target: Path, origin: Mapping[str, str]) -> bool:
    """Whether the file passed and was written."""
    import torch

    from harness.checks.round_trip import round_trip
    from harness.record.onnx_file import MOST_WEIGHT_BYTES, to_onnx
    from harness.training.network import Network

    _, weights = read_model(blueprint.file)
    if (size := sum(array.nbytes for array in weights.values())) > MOST_WEIGHT_BYTES:
        print(
            f"  Its weights take {size / 1e9:.1f} GB, and one ONNX file holds {MOST_WEIGHT_BYTES / 1e9:g} GB"
        )
        return False
    network = Network(import_module(blueprint.module).forward, weights, "cpu")
    origin = {**origin, "model_sha256": file_digest(blueprint.file), "surrogate-vv": __version__}
    tensors = {name: torch.as_tensor(each) for name, each in network.weights.items()}
    exported = to_onnx(partial(network.forward, tensors), blueprint, origin)
    trip = round_trip(exported, network, blueprint)

    ranges = (f"{name} from {low:.7g} to {high:.7g} {unit}" for name, unit, low, high in blueprint.inputs)
    print(f"  Valid for {', '.join(ranges)}")
    print(f"  Largest difference from the stored model on {len(blueprint.probes):,} rows of inputs:")
    for (name, unit, _, _), found, allowed in zip(
        blueprint.outputs, trip.differences, trip.allowed, strict=True
    ):
        print(f"    {name}: {found:.2g} {unit} (allowed {allowed:.2g})")
    if not trip.passed:
        print(
            "  The round trip FAILED" + ("" if trip.guarded else ": the file does not guard its valid range")
        )
        return False
    if blueprint.nodes is not None:
        table = io.BytesIO()
        np.savetxt(table, blueprint.nodes, "%.17g", ",", header="x [m],y [m],z [m]", comments="")
        _publish(target.with_suffix(NODES), table.getvalue())
    _publish(target, exported)
    return True


def _publish(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("xb") as stream:
        try:
            stream.write(content)
            stream.flush()
        except BaseException:
            file.unlink()
            raise
    print(f"  Wrote {file}")


def _case_entry(
    surrogate: Surrogate, scenario: str, blueprint: Blueprint, target: Path, folder: Path
) -> dict[str, Any]:
    from harness.record.onnx_file import OUTPUTS

    file = Path(os.path.relpath(target.resolve(), folder.resolve()))
    return {
        "name": f"{surrogate.name}-{scenario}",
        "kind": "onnx",
        "role": surrogate.role,
        "file": str(file),
        "tensors": [OUTPUTS[-1]],
        "inputs": [each.name for each in blueprint.inputs],
        "outputs": [each.name for each in blueprint.outputs],
        **({} if blueprint.nodes is None else {"nodes": str(file.with_suffix(NODES))}),
        "scenarios": [scenario],
        "trained_on": list(blueprint.trained_on),
    }


def _one_line(entry: Mapping[str, Any]) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.default_flow_style, yaml.width = True, 2**31
    yaml.dump(entry, text)
    return text.getvalue().strip()
