"""XML from strangers: parsed within limits, and never fetching what it points to."""

import re

from lxml import etree

from ..core.errors import InputError
from .text import FilePath

Element = etree._Element
Tree = etree._ElementTree
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
MAX_MARKUP = 10_000_000
"""Tags and attributes. Each costs some hundred bytes in a tree, however short it is in the file."""
MAX_DEPTH = 256
"""libxml2's own limit."""

_START = re.compile(rb"[\xef\xbb\xbf\xff\xfe\s]*<(\?xml|!--|!DOCTYPE|(tmx|xliff|martif|tbx)\b)")
_REFUSALS = {
    "Excessive depth": f"nests elements past the limit of {MAX_DEPTH} levels",
    "Text node too long": "has a text past the limit of 10 MB",
    "amplification": "has entities that expand past the limit of 5 times its size",
}


def parse_xml(data: bytes, name: FilePath) -> Tree:
    if not data.strip():
        raise InputError(f"{name} is empty.")
    if data.count(b"<") + data.count(b"=") > MAX_MARKUP:
        raise InputError(f"{name} is over the limit of {MAX_MARKUP:,} tags and attributes; split it.")
    # Never pass collect_ids=False: it makes libxml2 load the DTD that the file names.
    parser = etree.XMLParser(resolve_entities="internal", strip_cdata=False)
    try:
        return etree.fromstring(data, parser).getroottree()
    except etree.XMLSyntaxError as error:
        cause = " ".join(error.msg.split())
        refusals = (refusal for sign, refusal in _REFUSALS.items() if sign in cause)
        raise InputError(f"{name} {next(refusals, f'is not well-formed XML ({cause})')}.") from None


def is_xml(data: bytes) -> bool:
    """By how it starts. A table's first cell may start with a tag too, but not with one of these."""
    return bool(_START.match(data[:200].replace(b"\0", b"")))


def children(element: Element, *names: str) -> list[Element]:
    return [child for child in element if local_name(child) in names]


def language_of(element: Element) -> str:
    """TMX 1.1 and early TBX say `lang`."""
    return element.get(XML_LANG) or element.get("lang") or ""


def local_name(element: Element) -> str:
    """Without its namespace. Empty for a comment or a processing instruction."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""
