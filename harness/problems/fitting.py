"""Trains a surrogate into a model file, and reads it back. torch is imported only when one is used.

A surrogate is a module with `fit(lesson, device, progress, **settings)` and `forward(weights, inputs)`.
"""

from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from harness.core.types import Array, Progress
from harness.jobs import Job, Workspace
from harness.record.model_file import ModelCard, read_model, write_model
from harness.training.device import device_name, one_thread, precision, resolve_device
from harness.training.network import Network


def fitting_job(
    label: str,
    workspace: Workspace,
    module: str,
    lesson: object,
    settings: Mapping[str, Any],
    card: Mapping[str, Any],
    large: bool = False,
) -> Job:
    device = resolve_device(workspace.device)
    recipe = (module, lesson, settings, card, device)
    entry = workspace.cache.path(".safetensors", *recipe)
    return Job(label, entry, partial(_fit, *recipe), alone=large or device == "cuda")


def load_network(module: str, file: Path, device: str) -> tuple[ModelCard, Callable[[Array], Array]]:
    card, weights = read_model(file)
    return card, Network(import_module(module).forward, weights, resolve_device(device))


def _fit(
    module: str,
    lesson: object,
    settings: Mapping[str, Any],
    card: Mapping[str, Any],
    device: str,
    file: Path,
    progress: Progress,
) -> None:
    resolve_device(device)  # On a cluster this is another machine.
    train = import_module(module).fit
    with one_thread():
        fit = train(lesson, device, progress, **settings)
    device = fit.device or device
    outcome = {"device": device_name(device), "training": fit.account, "losses": fit.losses.tolist()}
    outcome |= {"parameters": fit.parameters, "precision": precision(fit.weights, device)}
    write_model(file, ModelCard(**card, **outcome), fit.weights)
