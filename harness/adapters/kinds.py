"""The forms in which a case can name an outside model, and how each is opened."""

import ast
import sys
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, Union

from pydantic import Field, ValidationInfo, create_model, model_validator

from harness.adapters.memory_program import MemoryProgram
from harness.adapters.named import AnswersFile, Call, Folder, Interpreter, OnnxFile, TorchFile
from harness.adapters.onnx_graph import Graph, Tensor, read_graph
from harness.adapters.predictions import Answers, open_answers
from harness.adapters.program import Program
from harness.adapters.subprocess_program import SubprocessProgram
from harness.case.base import WITHOUT_SOURCE, inputs_of
from harness.case.inputs import Inputs
from harness.case.outside import OutsideSurrogate
from harness.case.surrogate import Surrogate
from harness.case.units import Quantity
from harness.core.errors import InputError, Mistake, refuse
from harness.core.types import Array

if TYPE_CHECKING:
    from harness.readers.grid import Grid


@dataclass(frozen=True)
class Setting:
    """Where a model is opened."""

    inputs: Inputs
    scenario: str
    # The SI unit of each column.
    si: Mapping[str, str]
    # The points at which its accuracy is scored, as the model takes them.
    queries: Callable[[], Array]


class Source(OutsideSurrogate):
    @property
    def origin(self) -> str:
        """What the model is, to start a sentence."""
        raise NotImplementedError

    def open(self, setting: Setting) -> Program:
        raise NotImplementedError


class InWorker(Source):
    python: Interpreter | None = None
    """The Python that runs the model, if it is not the harness's."""
    runs_in: Folder | None = None
    """Its working folder, if that is not the case's."""
    timeout: Annotated[float, Quantity("s"), Field(le=86400)] = 60.0
    """The time limit for loading the model, and for each call."""

    def start(self, setting: Setting, loader: str, **settings: object) -> Program:
        python = str(self.python.path) if self.python else sys.executable
        folder = self.runs_in.path if self.runs_in else None
        return SubprocessProgram(python, loader, settings, setting.inputs, self.timeout, folder)


class PythonSource(InWorker):
    kind: Literal["python"]
    call: Call

    @property
    def origin(self) -> str:
        return f"The function {self.call.text}"

    @property
    def function(self) -> str:
        return self.call.text.rpartition(":")[2]

    def open(self, setting: Setting) -> Program:
        file, names = str(self.call.path), self.tensor_names
        return self.start(setting, "python_function", file=file, function=self.function, names=names)

    @model_validator(mode="after")
    def _defines_the_function(self) -> Self:
        """The file is parsed, never run."""
        file = self.call.path
        try:
            tree = ast.parse(file.read_bytes())
        except (SyntaxError, ValueError) as error:
            if self.python:
                return self  # That Python may know syntax which this one does not.
            cause = f"this is not valid Python: {getattr(error, 'msg', error)}"
            raise InputError(Mistake(cause, "correct it", str(file), getattr(error, "lineno", 1))) from None
        names = {getattr(node, key, None) for node in ast.walk(tree) for key in ("name", "asname", "id")}
        if not names & {self.function, "*", "__getattr__"}:
            cause = f"{file.name} defines no '{self.function}'"
            raise refuse(cause, "name the function that makes the predictions", "call")
        return self


class OnnxSource(InWorker):
    kind: Literal["onnx"]
    file: OnnxFile
    tensors: Annotated[tuple[str, ...], Field(min_length=1)] | None = None
    """The output tensors that hold the outputs, in order; all of them if absent."""

    @property
    def origin(self) -> str:
        return f"The ONNX model {self.file.text}"

    def open(self, setting: Setting) -> Program:
        inputs = [
            {"name": each.name, "dtype": each.dtype, "batch": each.batch, "row": each.row(width)}
            for each, width in zip(self._fed(), self.widths, strict=True)
        ]
        outputs = self.tensors or [each.name for each in self._graph.outputs]
        file = str(self.file.path)
        return self.start(setting, "onnx_model", file=file, inputs=inputs, outputs=outputs, axes=self.axes)

    @cached_property
    def _graph(self) -> Graph:
        return read_graph(self.file.path)

    def _fed(self) -> list[Tensor]:
        """The tensor for each of the groups."""
        known = {each.name: each for each in self._graph.inputs}
        names = self.tensor_names or list(known)
        if set(names) != known.keys() or len(names) != len(self.groups):
            cause = f"the model takes {' and '.join(map(str, known.values()))}"
            raise refuse(cause, "give one list of columns for each tensor, in order or by its name", "inputs")
        return [known[name] for name in names]

    @model_validator(mode="after")
    def _fits_the_graph(self) -> Self:
        for tensor, width in zip(self._fed(), self.widths, strict=True):
            if not tensor.dtype.startswith("float"):
                raise refuse(
                    f"the model takes {tensor}", "export it with inputs of float32 or float64", "file"
                )
            if tensor.width not in (None, width):
                cause = f"the model takes {tensor}, but {width} columns are listed for that"
                raise refuse(cause, f"list its {tensor.width} columns in order", "inputs")
        given = [each.name for each in self._graph.outputs]
        if not set(self.tensors or ()) <= set(given) or len(self.tensors or given) > len(self.outputs):
            remedy = f"name those that hold {', '.join(self.outputs)}, as `tensors: [{given[0]}]`"
            raise refuse(f"the model's output tensors are {', '.join(given)}", remedy, "tensors")
        return self


class TorchSource(InWorker):
    kind: Literal["torch"]
    file: TorchFile
    """From torch.export.save, or TorchScript."""
    dtype: Literal["float32", "float64"] | None = None
    """What a TorchScript model takes, if that is not the type of its weights."""

    @property
    def origin(self) -> str:
        return f"The {'TorchScript' if self._scripted else 'torch.export'} program {self.file.text}"

    def open(self, setting: Setting) -> Program:
        settings = {"scripted": self._scripted, "names": self.tensor_names, "dtype": self.dtype}
        return self.start(setting, "torch_program", file=str(self.file.path), axes=self.axes, **settings)

    @cached_property
    def _scripted(self) -> bool:
        try:
            with zipfile.ZipFile(self.file.path) as archive:
                members = {PurePosixPath(name).name for name in archive.namelist()}
        except zipfile.BadZipFile:
            members = set()
        if not members & {"constants.pkl", "archive_format", "serialized_exported_program.json"}:
            cause = "it is from torch.save" if "data.pkl" in members else "it is cut short or of another kind"
            remedy = "save it with torch.export.save, or load it in a function and use `kind: python`"
            raise refuse(f"this file holds no PyTorch program: {cause}", remedy, "file")
        return "constants.pkl" in members

    @model_validator(mode="after")
    def _is_a_program(self) -> Self:
        if not self._scripted and self.dtype:
            raise refuse("a torch.export program states its own types", "remove this key", "dtype")
        return self


class PredictionsSource(Source):
    kind: Literal["predictions"]
    file: AnswersFile
    """The file from `harness queries`, filled in by the model's owner."""

    @property
    def origin(self) -> str:
        return f"The predictions in {self.file.text}, which its owner made; the harness never ran the model"

    def open(self, setting: Setting) -> Program:
        units = self.query_units(setting.si)
        return Answers(self._answers, setting.scenario, setting.queries(), units, self.outputs)

    def query_units(self, si: Mapping[str, str]) -> dict[str, str]:
        """Of the inputs and then the outputs."""
        return {name: self.unit_of(name, si) for name in (*self.columns, *self.outputs)}

    @cached_property
    def _answers(self) -> "Grid":
        return open_answers(self.file.path, self.outputs)

    @model_validator(mode="after")
    def _is_one_table(self, info: ValidationInfo) -> Self:
        if len(self.groups) > 1 or any(self.axes):
            raise refuse("queries are one table", "give one list of columns", "inputs")
        if not inputs_of(info).awaiting_answers:
            self._answers.columns(self.outputs)
        return self


class MemorySource(Source):
    """A model that is passed to `harness.run`. A case file cannot name one."""

    kind: Literal["memory"]

    @property
    def origin(self) -> str:
        return "A model in the memory of the program that called the harness; no file or hash identifies it"

    def open(self, setting: Setting) -> Program:
        return MemoryProgram(setting.inputs.functions[self.name], self.tensor_names)

    @model_validator(mode="after")
    def _was_passed(self, info: ValidationInfo) -> Self:
        if self.name not in inputs_of(info).functions:
            raise refuse("a model in memory can only be passed to harness.run", "use `kind: python`", "kind")
        return self


def surrogate_type(outside: type[OutsideSurrogate], *trained: type[Surrogate]) -> Any:
    """The schema of any surrogate of a problem, from its outside models' columns and its trained kinds."""
    sources: tuple[type[Source], ...] = (
        PythonSource,
        OnnxSource,
        TorchSource,
        PredictionsSource,
        MemorySource,
    )
    tags: list[Any] = [each.model_fields["kind"].annotation for each in sources]
    kinds = tuple(
        create_model(each.__name__, __base__=(outside, each), __cls_kwargs__=WITHOUT_SOURCE, kind=(tag, ...))
        for each, tag in zip(sources, tags, strict=True)
    )
    return Annotated[Union[(*trained, *kinds)], Field(discriminator="kind")]
