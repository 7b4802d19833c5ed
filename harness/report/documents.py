"""Every document that is drawn from a record."""

import hashlib
import json
from functools import partial
from pathlib import Path

from harness.jobs import Aside
from harness.record.files import RECORD
from harness.record.schema import Record
from harness.report.frame import Frame, identifier, render_page
from harness.report.grouping import Groups
from harness.report.junit import junit_xml
from harness.report.pdf import pdf_bytes
from harness.report.templating import compile_templates, render

HTML, PDF = "report.html", "report.pdf"


def write_documents(
    record: Record, folder: Path, pdf: bool, templates: Path | None = None, aside: Aside | None = None
) -> None:
    """Files in `templates` take the place of shipped ones of the same name."""
    drawn = (aside or Aside()).do(partial(_documents, record, _stored(record, folder), pdf, templates))
    for name, content in drawn.items():
        (folder / name).write_bytes(content)


def prepare_documents(pdf: bool) -> None:
    """All that is slow about a first report and needs no record."""
    import harness.report.plots  # noqa: F401

    compile_templates()
    if pdf:
        pdf_bytes("<title>.</title>.", {})


def _documents(record: Record, stored: bytes, pdf: bool, templates: Path | None) -> dict[str, bytes]:
    frame = Frame(
        "Verification and validation report",
        record.title,
        identifier(record.id, stored),
        record.created,
        record.marking,
        record.branding,
    )
    data = {"record": record, "groups": Groups(record), "record_sha256": hashlib.sha256(stored).hexdigest()}
    html = render_page("report.html.j2", frame, templates, **data)
    summary = render("summary.md.j2", templates, frame=frame, **data)
    texts = {HTML: html.encode(), "summary.md": summary.encode(), "junit.xml": junit_xml(record)}
    return texts | ({PDF: pdf_bytes(html, {RECORD: stored})} if pdf else {})


def _stored(record: Record, folder: Path) -> bytes:
    """The bytes of record.json. A record that was read elsewhere gives them back, without newer keys."""
    if (folder / RECORD).exists():
        return (folder / RECORD).read_bytes()
    return json.dumps(record.model_dump(mode="json", exclude_unset=True), indent=1).encode() + b"\n"
