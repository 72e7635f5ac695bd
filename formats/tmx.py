"""Translation memories: TMX 1.1 to 1.4."""

from collections.abc import Iterable
from typing import BinaryIO

from lxml import etree

from ..core.languages import LanguagePair
from ..core.pairs import Pair
from .columns import is_machine, needs_review, plain
from .inline import texts_of
from .units import Unit, stated_origin
from .xml import XML_LANG, Element, Tree, children, language_of

_ORIGIN, _CONTEXT = "x-origin", "x-context"
_REVIEW_PROPERTIES = {"x confirmation level", "x status", "x state", "status"}
_ORIGIN_PROPERTIES = {"x origin", "origin"}
_MACHINE_AUTHOR = "MT!"
# XML cannot hold most control characters, so a unit with this property shows each as its Unicode picture.
_PICTURED = "x-control-pictures"
_PICTURES = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n\r"}
_CONTROLS = {picture: code for code, picture in _PICTURES.items()}


def units_of(tree: Tree) -> list[Unit]:
    header = tree.getroot().find("{*}header")
    original = "" if header is None else header.get("srclang", "")
    return [_unit(tu, tu.get("srclang", original).lower()) for tu in tree.iter("{*}tu")]


def _unit(tu: Element, original: str) -> Unit:
    variants = sorted(children(tu, "tuv"), key=lambda tuv: language_of(tuv).lower() != original)
    segments: dict[str, Element] = {}
    for tuv in variants:
        for segment in children(tuv, "seg"):
            segments.setdefault(language_of(tuv), segment)
    properties = {
        prop.get("type", ""): (prop.text or "").strip()
        for holder in (*variants, tu)
        for prop in children(holder, "prop")
    }
    controls = _CONTROLS if _PICTURED in properties else {}
    texts = [text.translate(controls) if controls else text for text in texts_of(list(segments.values()))]
    origin = stated_origin(properties.get(_ORIGIN, ""))
    authors = [each.get("changeid") or each.get("creationid") for each in (tu, *variants)]
    is_unreviewed = _MACHINE_AUTHOR in authors or any(
        (plain(kind) in _REVIEW_PROPERTIES and needs_review(value))
        or (plain(kind) in _ORIGIN_PROPERTIES and is_machine(value))
        for kind, value in properties.items()
    )
    return Unit(
        dict(zip(segments, texts, strict=True)),
        # Trados's x-Context, with a capital, is a hash of the neighbours. OmegaT's `id` is a catalogue's key.
        context=(properties.get(_CONTEXT) or properties.get("id", "")).translate(controls),
        reviewed=not is_unreviewed,
        origin=origin,
    )


def write_tmx(file: BinaryIO, pairs: Iterable[Pair], languages: LanguagePair) -> None:
    tags = languages.source.tag, languages.target.tag
    header = {
        "creationtool": "Everglot",
        "creationtoolversion": "1",
        "segtype": "sentence",
        "o-tmf": "Everglot",
        "adminlang": "en",
        "srclang": tags[0],
        "datatype": "plaintext",
    }
    file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n')
    file.write(etree.tostring(etree.Element("header", header)) + b"\n<body>\n")
    for pair in pairs:
        file.write(etree.tostring(_element(pair, tags), encoding="utf-8", pretty_print=True))
    file.write(b"</body>\n</tmx>\n")


def _element(pair: Pair, tags: tuple[str, str]) -> Element:
    given = [pair.context, pair.source, pair.target]
    context, *texts = shown = [text.translate(_PICTURES | {0xFFFE: 0xFFFD, 0xFFFF: 0xFFFD}) for text in given]
    tu = etree.Element("tu")
    for kind, value in ((_ORIGIN, pair.origin), (_CONTEXT, context), (_PICTURED, "yes" * (shown != given))):
        if value:
            etree.SubElement(tu, "prop", type=kind).text = str(value)
    for tag, text in zip(tags, texts, strict=True):
        etree.SubElement(etree.SubElement(tu, "tuv", {XML_LANG: tag}), "seg").text = text
    return tu
