"""The page frame of any document: cover, contents, running headers, numbering and marking.

A document is a template that extends base.html.j2. `render_page` gives its HTML, `write_pdf` its PDF/A.
"""

import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from harness.record.exhibits import Figure
from harness.record.schema import Branding
from harness.report.templating import render

_drawn_ahead: dict[str, Markup] = {}


@dataclass(frozen=True)
class Frame:
    # Such as "Verification and validation report".
    kind: str
    title: str
    identifier: str
    # ISO 8601, with its offset.
    created: str
    marking: str | None = None
    branding: Branding = field(default_factory=Branding)


class Heading(NamedTuple):
    level: int
    number: str
    title: str
    anchor: str


class Outline:
    """Numbers the headings as a template meets them, and keeps them for the contents."""

    def __init__(self) -> None:
        self.headings: list[Heading] = []
        self._sections = self._appendices = self._subsections = 0
        self._current = ""

    def section(self, title: str, anchor: str, appendix: bool = False) -> str:
        self._sections += not appendix
        self._appendices += appendix
        self._current = chr(ord("A") + self._appendices - 1) if appendix else str(self._sections)
        self._subsections = 0
        self.headings.append(Heading(1, self._current, title, anchor))
        return self._current

    def subsection(self, title: str, anchor: str, listed: bool = True) -> str:
        self._subsections += 1
        number = f"{self._current}.{self._subsections}"
        if listed:
            self.headings.append(Heading(2, number, title, anchor))
        return number


def identifier(name: str, content: bytes) -> str:
    """Ties a document to the bytes that it was drawn from."""
    return f"{name}-{hashlib.sha256(content).hexdigest()[:12]}"


def render_page(template: str, frame: Frame, templates: Path | None = None, **data: object) -> str:
    return render(template, templates, frame=frame, outline=Outline(), picture=_picture, **data)


def draw_ahead(figure: Figure) -> None:
    _drawn_ahead[_key(figure)] = _picture(figure)


def _picture(figure: Figure) -> Markup:
    from harness.report.plots import draw  # matplotlib takes a second to import

    if _drawn_ahead and (picture := _drawn_ahead.pop(_key(figure), None)):
        return picture
    # Not base64: the PDF writer must see the characters, to spell out those that no font has.
    svg = re.sub(r"""[%#?"'<>&\t\r\n]""", lambda found: f"%{ord(found[0]):02X}", draw(figure).decode())
    return Markup(f"data:image/svg+xml;charset=utf-8,{svg}")


def _key(figure: Figure) -> str:
    """All that it shows, with each array as its hash."""
    return figure.model_dump_json()
