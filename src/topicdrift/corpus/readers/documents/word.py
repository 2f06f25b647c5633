"""Read a Word document's text: its body with tables and text boxes, and then its notes.

Headers, footers and comments are parts of their own, and are not read. Tracked changes count as
accepted. python-docx's own `text` would lose insertions, content controls and text boxes.
"""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

from topicdrift.corpus import limits
from topicdrift.corpus.readers.decoding import open_bytes
from topicdrift.corpus.readers.documents.unreadable import DAMAGED, LOCKED, Unreadable
from topicdrift.runtime.extras import importing

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_SIGNS = {"p": "\n\n", "br": "\n", "cr": "\n", "tab": " ", "ptab": " ", "noBreakHyphen": "-"}
# A fallback repeats a text box for older programs, and `rt` is the reading above a character.
_SKIPPED = ("del", "moveFrom", "pPr", "rt", "Fallback")
_LOCK = "EncryptedPackage".encode("utf-16-le")


def read_word(path: Path) -> str:
    with importing("python-docx", "documents", "Reading Word files"):
        from docx import Document
        from docx.oxml import parse_xml

    with open_bytes(path) as file:
        content = file.read()
    try:
        if (
            sum(part.file_size for part in ZipFile(io.BytesIO(content)).filelist)
            > limits.WORD_BYTES
        ):
            raise Unreadable(f"larger than the limit of {limits.WORD_BYTES:,} bytes, unpacked")
        document = Document(io.BytesIO(content))
        links = document.part.rels.values()
        notes = [link.target_part.blob for link in links if link.reltype.endswith("notes")]
        roots = [document.element, *map(parse_xml, notes)]
    except (BadZipFile, ZlibError, KeyError, ValueError, SyntaxError) as error:
        raise Unreadable(LOCKED if _LOCK in content else DAMAGED) from error
    paragraphs = "".join(piece for root in roots for piece in _pieces(root)).split("\n\n")
    return "\n\n".join(filter(None, map(str.strip, paragraphs)))


def may_hold(path: Path, words: bytes) -> bool:
    """Search a document's body, in far less time than reading it takes."""
    try:
        with ZipFile(path) as package, package.open("word/document.xml") as body:
            return words in body.read(limits.FIELD_BYTES)
    except (BadZipFile, ZlibError, KeyError, OSError, RuntimeError):
        return False


def _pieces(element: Any) -> Iterator[str]:
    for child in element.iterchildren("*"):
        name = child.tag.rpartition("}")[2]
        if child.tag == f"{_W}t":
            yield child.text or ""
        elif name not in _SKIPPED and child.find(f"{_W}rPr/{_W}vanish") is None:
            yield _SIGNS.get(name, "")
            yield from _pieces(child)
