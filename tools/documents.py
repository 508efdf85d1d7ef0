"""The text of PDF and Word files."""

import io
import logging
import threading
import zipfile
from collections.abc import Iterator
from pathlib import Path

from ..core.errors import SaysoError
from .disk import MEGABYTE, read_bytes
from .textfiles import MAX_TEXT_BYTES

MAX_DOCUMENT_BYTES = 100 * MEGABYTE
MAX_UNPACKED_BYTES = 300 * MEGABYTE

# Without a handler, pypdf's remarks on untidy files would go to standard error.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def is_document(path: Path) -> bool:
    return path.suffix.lower() in (".pdf", ".docx")


def read_document(path: Path, stop: threading.Event) -> str:
    """Pages or paragraphs, with a blank line between them."""
    data = io.BytesIO(read_bytes(path, MAX_DOCUMENT_BYTES))
    parts: list[str] = []
    length = 0
    try:
        for part in _pages(data) if path.suffix.lower() == ".pdf" else _paragraphs(data):
            length += len(part)
            if length > MAX_TEXT_BYTES:
                raise ValueError(f"it holds more than {MAX_TEXT_BYTES:,} characters")
            if stop.is_set():
                break
            parts.append(part.strip())
    except Exception as error:  # Both libraries raise errors of every kind on damaged files.
        raise SaysoError(f"Cannot read {path.name}: {error}.", "Save it again, or as plain text.") from error
    if not any(parts):
        raise SaysoError(f"{path.name} holds no text.", "If it is a scan, run it through OCR first.")
    return "\n\n".join(filter(None, parts)) + "\n"


def _pages(data: io.BytesIO) -> Iterator[str]:
    from pypdf import PdfReader

    reader = PdfReader(data)
    if reader.is_encrypted and not reader.decrypt(""):
        raise ValueError("it needs a password")
    return (page.extract_text() for page in reader.pages)


def _paragraphs(data: io.BytesIO) -> Iterator[str]:
    from docx import Document
    from docx.table import Table

    with zipfile.ZipFile(data) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_UNPACKED_BYTES // MEGABYTE} MB")
    for block in Document(data).iter_inner_content():
        if isinstance(block, Table):
            yield "\n".join(" | ".join(cell.text for cell in row.cells) for row in block.rows)
        else:
            yield block.text
