"""Renders the shipped templates, or a case's in their place. A template can only read its data."""

import re
import traceback
from collections.abc import Callable
from functools import lru_cache
from importlib.resources import files
from inspect import isfunction
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from jinja2 import FunctionLoader, StrictUndefined, TemplateSyntaxError, meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup
from pydantic import BaseModel

from harness.case.report import template_files
from harness.core.errors import InputError, Mistake
from harness.record.schema import Record
from harness.report import wording

SHIPPED = Path(str(files("harness.templates")))
# Not the module itself, whose imports would lead a template to the rest of Python.
SAY = SimpleNamespace(
    **{
        name: value
        for name, value in vars(wording).items()
        if (name.isupper() and isinstance(value, dict))
        or (isfunction(value) and value.__module__ == wording.__name__)
    }
)


class _Sandbox(ImmutableSandboxedEnvironment):
    """Jinja's own allows every public method, and those of models and arrays read and write files."""

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        if isinstance(obj, BaseModel):
            return attr in _readable(type(obj))
        return not isinstance(obj, np.ndarray | np.generic) and super().is_safe_attribute(obj, attr, value)


@lru_cache
def _readable(model: type[BaseModel]) -> frozenset[str]:
    derived = (name for name, member in vars(model).items() if isinstance(member, property))
    return frozenset([*model.model_fields, *derived])


def render(template: str, folder: Path | None = None, **data: object) -> str:
    """Values are escaped for Markdown if the name ends in .md.j2, and for HTML otherwise."""
    own = _own(folder)
    environment = _environment(template.endswith(".md.j2"), own)
    try:
        return environment.get_template(template).render(data)
    except Exception as error:
        if not own:
            raise
        theirs = {str(file) for file, _ in own}
        frames = [each for each in traceback.extract_tb(error.__traceback__) if each.filename in theirs]
        place = (frames[-1].filename, frames[-1].lineno) if frames else (str(folder), None)
        cause = f"this template failed: {error}"
        raise InputError(Mistake(cause, "correct it; docs/report.md lists what it can use", *place)) from None


def compile_templates() -> None:
    """The shipped ones, ahead of their first use."""
    for file in template_files(SHIPPED):
        _environment(file.name.endswith(".md.j2"), ()).get_template(file.name)


def check_templates(folder: Path) -> None:
    """Refuses what can be seen to be wrong without a record."""
    own = _own(folder)
    environment, shipped = _environment(False, own), [file.name for file in template_files(SHIPPED)]
    known = {*shipped, *(f"shipped/{name}" for name in shipped), *(file.name for file, _ in own)}
    mistakes: list[Mistake] = []
    used: set[str | None] = set(shipped)
    for file, text in own:
        try:
            environment.compile(text)
        except TemplateSyntaxError as error:
            cause = f"this template is broken: {error.message}"
            mistakes.append(Mistake(cause, "correct it", str(file), error.lineno))
            continue
        tree = environment.parse(text)
        used |= (named := set(meta.find_referenced_templates(tree)))
        for name in sorted(each for each in named - known if each):
            mistakes.append(Mistake(f"there is no template '{name}'", "put it in this folder", str(file)))
        for node in tree.find_all(nodes.Getattr):
            of_record = isinstance(node.node, nodes.Name) and node.node.name == "record"
            if node.attr.startswith("_") or (of_record and node.attr not in _readable(Record)):
                cause, remedy = f"a template cannot read '{node.attr}'", "use the keys of record.json"
                mistakes.append(Mistake(cause, remedy, str(file), node.lineno))
    if not mistakes and None not in used:
        remedy = f"name it as one of {', '.join(shipped)}, or include it from one"
        mistakes += [
            Mistake("nothing uses this template", remedy, str(f)) for f, _ in own if f.name not in used
        ]
    if mistakes:
        raise InputError(*mistakes)


def _own(folder: Path | None) -> tuple[tuple[Path, str], ...]:
    return tuple((file, _source(file)) for file in template_files(folder)) if folder else ()


def _source(file: Path) -> str:
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(Mistake("this template is not in UTF-8", "save it as that", str(file))) from None
    # In a style sheet, {# opens no comment.
    return f"{{% raw %}}{text}{{% endraw %}}" if file.suffix == ".css" else text


@lru_cache(maxsize=8)
def _environment(markdown: bool, own: tuple[tuple[Path, str], ...]) -> _Sandbox:
    shipped = _own(SHIPPED)
    sources: dict[str, tuple[str, str, Callable[[], bool] | None]] = {
        prefix + file.name: (text, str(file), None)
        for prefix, group in (("shipped/", shipped), ("", shipped), ("", own))
        for file, text in group
    }
    environment = _Sandbox(
        loader=FunctionLoader(sources.get),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        autoescape=not markdown,
        finalize=_for_markdown if markdown else _for_html,
    )
    environment.globals["say"] = SAY
    environment.filters["css_string"] = _css_string
    return environment


def _for_html(value: object) -> object:
    return value if isinstance(value, Markup) else wording.printable(str(value))


def _for_markdown(value: object) -> str:
    """Every value is escaped, so that users' text stays text, in a table cell too."""
    text = " ".join(wording.printable(str(value)).split())
    text = re.sub(r"([\\`*_{}\[\]#|~$!@]|(?<=www)\.|:(?=//|[a-z][\w+-]*:))", r"\\\1", text)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _css_string(value: str) -> Markup:
    text = " ".join(wording.printable(value).split())
    return Markup('"' + re.sub(r'["\\<>&]', lambda found: f"\\{ord(found[0]):06x} ", text) + '"')
