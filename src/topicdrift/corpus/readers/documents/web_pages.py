"""Read a web page's text, without what its markup calls navigation, a banner or a footer.

Libraries that guess at a page's main content lose short paragraphs, lists and tables.
"""

import re
from pathlib import Path
from typing import Any

from topicdrift.corpus.readers.decoding import open_bytes, open_text
from topicdrift.runtime.extras import importing

_CONTENT = "self::main or self::article or @role='main'"
_NO_PROSE = (
    "//head | //script | //style | //template | //noscript | //svg | //nav | //button | //select"
    " | //*[@role='navigation' or @role='banner' or @role='contentinfo' or @role='search']"
    " | //*[@hidden or @id='footer']"
    # Within an article, these hold its title, its byline and its boxes.
    f" | //*[self::header[not(.//h1)] or self::footer or self::aside][not(ancestor::*[{_CONTENT}])]"
)
_MENU = re.compile(r"(?i)\b(?:nav|navbar|navigation|menu|breadcrumbs?|footer|header|sidebar)\b")
_BLOCK = re.compile(
    "address|article|aside|blockquote|caption|center|dd|div|dl|dt|figcaption|footer|h[1-6]|header"
    "|hr|li|main|ol|p|pre|section|table|td|th|tr|ul"
)
_BREAK, _PARAGRAPH = "\u2028", "\u2029"


def read_page(path: Path, encoding: str | None) -> str:
    with importing("lxml", "documents", "Reading web pages"):
        from lxml import etree, html

    with open_text(path, encoding or _declared(path)) as file:
        content = re.sub(r"[\x00-\x08\x0b-\x1f]", " ", file.read())
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
    if not content.strip() or (page := etree.fromstring(content.encode(), parser)) is None:
        return ""
    main = page.xpath("//main[not(@hidden)] | //*[@role='main']")[:1]
    for element in [*page.xpath(_NO_PROSE), *filter(_is_menu, page.xpath("//*[@class or @id]"))]:
        if element.getparent() is not None and not element.xpath(
            f"descendant-or-self::*[{_CONTENT}]"
        ):
            element.drop_tree()
    text = "".join(_pieces(main[0] if main else page))
    paragraphs = (
        "\n".join(" ".join(line.split()) for line in paragraph.split(_BREAK)).strip()
        for paragraph in text.split(_PARAGRAPH)
    )
    return "\n\n".join(filter(None, paragraphs))


def _declared(path: Path) -> str | None:
    """Return the encoding that a page names, unless it has since been saved as UTF-8."""
    from charset_normalizer.utils import any_specified_encoding

    with open_bytes(path) as file:
        content = file.read()
    if "\ufffd" not in content.decode(errors="replace"):
        return None
    named = any_specified_encoding(content) or "utf"
    # Browsers read Latin-1 as Windows-1252, which is what `open_text` finds by itself.
    return None if named.startswith(("utf", "latin_1", "ascii")) else named


def _is_menu(element: Any) -> bool:
    """Older pages mark a menu by its class, and it is then mostly links."""
    if not _MENU.search(f"{element.get('class')} {element.get('id')}"):
        return False
    linked = sum(len("".join(link.text_content().split())) for link in element.iter("a"))
    return 2 * linked > len("".join(element.text_content().split()))


def _pieces(root: Any) -> list[str]:
    from lxml.etree import iterwalk

    pieces = []
    for event, element in iterwalk(root, ("start", "end", "comment", "pi")):
        pieces.append(_PARAGRAPH * bool(_BLOCK.fullmatch(str(element.tag))))
        if event == "start":
            pieces += [_BREAK * (element.tag == "br"), element.text or ""]
        elif element is not root:
            pieces.append(element.tail or "")
    return pieces
