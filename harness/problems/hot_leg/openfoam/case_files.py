"""Meshes and fields in OpenFOAM's ASCII format."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness.core.types import Array
from harness.problems.hot_leg.openfoam.flow import C_MU, Flow, Solution
from harness.problems.hot_leg.openfoam.mesh import Mesh

PATCH_TYPES = {"inlet": "patch", "outlet": "patch", "wall": "wall", "symmetry": "symmetryPlane"}
FREE = "type zeroGradient;"


def write(file: Path, text: str, kind: str = "dictionary") -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"FoamFile {{ version 2.0; format ascii; class {kind}; object {file.name}; }}\n{text}\n")


def write_mesh(case: Path, mesh: Mesh) -> None:
    for name, (text, kind) in _mesh_files(mesh).items():
        write(case / "constant" / "polyMesh" / name, text, kind)


@lru_cache(maxsize=1)
def _mesh_files(mesh: Mesh) -> dict[str, tuple[str, str]]:
    patches = "\n".join(
        f"{name} {{ type {PATCH_TYPES[name]}; nFaces {len(faces)}; startFace {faces[0]}; }}"
        for name, faces in mesh.patches.items()
    )
    return {
        "points": (_list(mesh.points, "(%.15g %.15g %.15g)"), "vectorField"),
        "faces": (_list(mesh.faces, "4(%d %d %d %d)"), "faceList"),
        "owner": (_list(mesh.owner, "%d"), "labelList"),
        "neighbour": (_list(mesh.neighbour, "%d"), "labelList"),
        "boundary": (f"{len(mesh.patches)}\n(\n{patches}\n)", "polyBoundaryMesh"),
    }


def plug_flow(mesh: Mesh, flow: Flow) -> Solution:
    """The start of a cold run."""
    elbow, ones = mesh.elbow, np.ones(mesh.cells)
    along = np.repeat((mesh.stations[1:] + mesh.stations[:-1]) / 2, mesh.per_layer)
    return Solution(
        velocity=np.tile(flow.on_inlet_faces(mesh), mesh.layers)[:, None] * elbow.tangent(along),
        p=0 * ones,
        k=flow.inlet_k * ones,
        epsilon=flow.inlet_epsilon * ones,
        nut=C_MU * flow.inlet_k**2 / flow.inlet_epsilon * ones,
        wall_nut=np.zeros(len(mesh.patches["wall"])),
        flux=np.empty(0),
        residuals=np.empty(0),
    )


def write_start(case: Path, mesh: Mesh, flow: Flow, start: Solution) -> None:
    """The first guess, with the boundary conditions."""

    def field(name: str, dimensions: str, values: Array, *conditions: str, kind: str = "volScalar") -> None:
        mirror = "type symmetryPlane;" + (" value uniform 0;" if name == "phi" else "")
        patches = zip(PATCH_TYPES, (*conditions, mirror), strict=True)
        boundary = "\n".join(f"{patch} {{ {text} }}" for patch, text in patches)
        body = f"dimensions [{dimensions} 0 0 0 0];\ninternalField {_values(values)};\n"
        write(case / "0" / name, f"{body}boundaryField {{\n{boundary}\n}}", f"{kind}Field")

    def held(value: object) -> str:
        return f"type fixedValue; value uniform {value};"

    def given(kind: str, values: Array) -> str:
        return f"type {kind}; value {_values(values)};"

    inlet, outlet, wall = (mesh.patches[name] for name in ("inlet", "outlet", "wall"))
    at_wall = mesh.owner[wall]
    entering = given("fixedValue", np.outer(flow.on_inlet_faces(mesh), [1, 0, 0]))
    field("U", "0 1 -1", start.velocity, entering, FREE, "type noSlip;", kind="volVector")
    field("p", "0 2 -2", start.p, FREE, held(0), FREE)
    field("k", "0 2 -2", start.k, held(flow.inlet_k), FREE, given("kqRWallFunction", start.k[at_wall]))
    dissipation = given("epsilonWallFunction", start.epsilon[at_wall])
    field("epsilon", "0 2 -3", start.epsilon, held(flow.inlet_epsilon), FREE, dissipation)
    ends = (given("calculated", start.nut[mesh.owner[faces]]) for faces in (inlet, outlet))
    field("nut", "0 2 -1", start.nut, *ends, given("nutkWallFunction", start.wall_nut))
    if start.flux.size:
        through = (given("calculated", start.flux[faces]) for faces in (inlet, outlet, wall))
        field("phi", "0 3 -1", start.flux[: len(mesh.neighbour)], *through, kind="surfaceScalar")


def read_solution(folder: Path, mesh: Mesh, residuals: Array) -> Solution:
    texts = {name: (folder / name).read_text() for name in ("U", "p", "k", "epsilon", "nut", "phi")}

    def inside(name: str, *shape: int) -> Array:
        return _parse(texts[name].partition("internalField")[2], shape)

    def on(patch: str, name: str) -> Array:
        entry = texts[name].partition("boundaryField")[2].partition(f" {patch}\n")[2]
        return _parse(re.split(r"\svalue\s", entry, maxsplit=1)[1], mesh.patches[patch].shape)

    return Solution(
        velocity=inside("U", mesh.cells, 3),
        p=inside("p", mesh.cells),
        k=inside("k", mesh.cells),
        epsilon=inside("epsilon", mesh.cells),
        nut=inside("nut", mesh.cells),
        wall_nut=on("wall", "nut"),
        flux=np.concatenate(
            [inside("phi", len(mesh.neighbour)), *(on(name, "phi") for name in mesh.patches)]
        ),
        residuals=residuals,
    )


def _list(rows: NDArray[Any], row: str) -> str:
    return f"{len(rows)}\n(\n" + (f"{row}\n" * len(rows)) % tuple(rows.ravel().tolist()) + ")"


def _values(values: Array) -> str:
    kind, row = ("scalar", "%.12g") if values.ndim == 1 else ("vector", "(%.12g %.12g %.12g)")
    return f"nonuniform List<{kind}> {_list(values, row)}"


def _parse(text: str, shape: tuple[int, ...]) -> Array:
    """The `uniform` or `nonuniform` entry that the text starts with."""
    kind, *words = text.partition(";")[0].replace("(", " ").replace(")", " ").split()
    if kind == "uniform":
        return np.full(shape, np.array(words, dtype=float))
    return np.array(words[2:], dtype=float).reshape(shape)
