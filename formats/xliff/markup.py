"""Where a parsed file's elements stand in its text. Written back by lxml, every tag would be respelled."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from xml.sax.saxutils import quoteattr

from lxml import etree

from ...core.errors import InputError
from ..editing import Edit, Original
from ..text import FilePath
from ..xml import Element, parse_xml

_REST = r"""(?:[^"'<>]|"[^"]*+"|'[^']*+')*+"""
# The file is known to be well-formed, so this need only tell tags from what may hold a bracket.
_MARKUP = re.compile(
    rf"<!--.*?-->|<!\[CDATA\[.*?]]>|<\?.*?\?>|<!{_REST}|<(?P<closes>/)?(?P<name>[^\s/>]++){_REST}>", re.DOTALL
)
_ATTRIBUTE = re.compile(r"""([^\s=<]++)\s*+=\s*+("[^"]*+"|'[^']*+')""")
_UNMARKED_UTF_16 = {b"<\0": "utf-16-le", b"\0<": "utf-16-be"}


@dataclass(slots=True)
class Span:
    name: str
    start: int
    content_start: int
    content_end: int
    end: int


class Markup(Original):
    def __init__(self, data: bytes, path: FilePath) -> None:
        tree = parse_xml(data, path)
        super().__init__(data, path, _UNMARKED_UTF_16.get(data[:2], tree.docinfo.encoding or "utf-8"))
        self.root = tree.getroot()
        elements, spans = list(self.root.iter(etree.Element)), self._spans()
        if len(elements) != len(spans):
            raise InputError(f"{path} defines entities that hold elements; save it again without them.")
        self.spans = dict(zip(elements, spans, strict=True))

    def opening(self, element: Element) -> str:
        return self.text[self.spans[element].start : self.spans[element].content_start]

    def closing(self, element: Element) -> str:
        return self.text[self.spans[element].content_end : self.spans[element].end]

    def whole(self, element: Element) -> str:
        return self.text[self.spans[element].start : self.spans[element].end]

    def declarations(self, element: Element) -> str:
        """Of the namespaces that it brings in itself."""
        return "".join(f" {each[0]}" for each in self._attributes(element) if each[1].startswith("xmlns"))

    def filling(self, element: Element, content: str) -> Edit:
        span = self.spans[element]
        if span.content_start == span.end:
            return Edit(span.end - len("/>"), span.end, f">{content}</{span.name}>")
        return Edit(span.content_start, span.content_end, content)

    def setting(self, element: Element, attributes: Mapping[str, str]) -> Iterator[Edit]:
        """An attribute in a namespace can be changed, but not added."""
        span = self.spans[element]
        written = self._attributes(element)
        ordinary = (each for each in written if not each[1].startswith("xmlns"))
        present = dict(zip(element.attrib, ordinary, strict=False))
        end = written[-1].end() if written else span.start + 1 + len(span.name)
        for name, value in attributes.items():
            if name in present:
                yield Edit(*present[name].span(2), quoteattr(value))
            else:
                yield Edit(end, end, f" {name}={quoteattr(value)}")

    def following(self, element: Element, sibling: str) -> Edit:
        """On a line of its own, if the element has one."""
        span = self.spans[element]
        before = self.text[self.text.rfind(">", 0, span.start) + 1 : span.start]
        return Edit(span.end, span.end, (before if before.isspace() else "") + sibling)

    def _attributes(self, element: Element) -> list[re.Match[str]]:
        return list(
            _ATTRIBUTE.finditer(self.text, self.spans[element].start, self.spans[element].content_start)
        )

    def _spans(self) -> list[Span]:
        spans: list[Span] = []
        opened: list[Span] = []
        for tag in _MARKUP.finditer(self.text):
            if tag["closes"]:
                span = opened.pop()
                span.content_end, span.end = tag.span()
            elif tag["name"]:
                spans.append(Span(tag["name"], tag.start(), tag.end(), tag.end(), tag.end()))
                if not tag[0].endswith("/>"):
                    opened.append(spans[-1])
        return spans
