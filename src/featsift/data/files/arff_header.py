"""The declarations of an ARFF file, and the labels that Mulan's or MEKA's rules give it."""

import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from featsift.data.files.contents import preview, quoted
from featsift.data.files.source import reading_as

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
#: A value without quotes may hold an apostrophe, but not start with one.
BARE = r"""[^\s,{}%'"][^\s,{}%]*"""

_UP_TO_COMMENT = re.compile(rf"(?:{QUOTED}|{BARE}|[^%])*")
_ATTRIBUTE = re.compile(rf"({QUOTED}|[^\s{{'\"][^\s{{]*)\s*(?:\{{(.*)\}}|(\w+)\s*(.*))")
_LEVEL = re.compile(rf"{QUOTED}|[^\s,](?:[^,]*[^\s,])?")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_KINDS = {"numeric": "number", "real": "number", "integer": "number"}
_KINDS |= {"string": "text", "date": "date"}


@dataclass(frozen=True)
class Attribute:
    """One column: a "number", a "flag" (the levels 0 and 1), "nominal", "text" or a "date"."""

    name: str
    kind: str
    levels: tuple[str, ...] = ()
    date_format: str = ""


def read_header(lines: list[str]) -> tuple[str, list[Attribute], int]:
    """The relation's name, the attributes, and the number of lines up to and with @data."""
    relation, attributes = "", []
    for number, line in enumerate(lines, 1):
        words = _UP_TO_COMMENT.findall(line)[0].strip().split(maxsplit=1)
        if not words:
            continue
        keyword, rest = words[0].lower(), "".join(words[1:])
        if keyword == "@relation":
            relation = unquote(rest)
        elif keyword == "@attribute":
            attributes.append(_attribute(rest, number))
        elif keyword == "@data" and attributes and not rest:
            return relation, attributes, number
        else:
            raise ValueError(f"Line {number} has {quoted(line)} where ARFF has an @attribute.")
    raise ValueError("It has no @data line, which ARFF needs.")


def unquote(token: str) -> str:
    """A name or value without its quotes and escapes."""
    if not re.fullmatch(QUOTED, token):
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def find_labels(path: Path, relation: str, attributes: list[Attribute]) -> list[str]:
    """The target by Mulan's XML file, else by MEKA's -C, else the last attribute."""
    names = [attribute.name for attribute in attributes]
    if labels := _mulan_labels(path, names):
        return labels
    if meka := re.search(r"(?:^|[\s:])-C\s+(-?\d+)(?!\S)", relation.split("-weka.filters")[0]):
        count = int(meka[1])
        if not 0 < abs(count) < len(names):
            raise ValueError(f"@relation has -C {count}, but there are {len(names)} attributes.")
        return names[:count] if count > 0 else names[count:]

    classes = [name for name in names if name.strip("@").lower() == "class"]
    if classes and names[-1] not in classes:
        raise ValueError(
            f"The target may be {classes[0]!r} or the last attribute, {names[-1]!r}: "
            "say which with target=."
        )
    flags = [attribute.name for attribute in attributes if attribute.kind == "flag"]
    if not classes and 3 <= len(flags) < len(names) and flags == names[-len(flags) :]:
        raise ValueError(
            f"It ends in {len(flags)} attributes that look like labels ({preview(flags)}): put "
            f"Mulan's {path.stem}.xml beside it, or name the labels with target=."
        )
    return names[-1:]


def _attribute(declaration: str, line: int) -> Attribute:
    if match := _ATTRIBUTE.fullmatch(declaration):
        name, levels, kind, detail = match.groups()
        if levels is not None:
            levels = tuple(dict.fromkeys(map(unquote, _LEVEL.findall(levels))))
            is_flag = sorted(levels) == ["0", "1"]
            return Attribute(unquote(name), "flag" if is_flag else "nominal", levels)
        if kind.lower() in _KINDS:
            return Attribute(unquote(name), _KINDS[kind.lower()], date_format=unquote(detail))
    raise ValueError(
        f"Line {line} declares {quoted(declaration)}; an attribute needs a name and then numeric, "
        "string, date or {levels}."
    )


def _mulan_labels(path: Path, names: list[str]) -> list[str]:
    """Labels in the order of the ARFF file; scene-train.arff also looks for scene.xml."""
    ends = [gap.start() for gap in re.finditer(r"(?<=.)[-_. ]|$", path.stem)]
    for xml in (path.with_name(path.stem[:end] + ".xml") for end in reversed(ends)):
        if not xml.is_file():
            continue
        with reading_as(f"Mulan data, because of {xml.name}"):
            elements = ElementTree.parse(xml).iterfind(".//{*}label[@name]")
        if labels := {element.attrib["name"] for element in elements}:
            if absent := sorted(labels.difference(names)):
                raise ValueError(f"{xml.name} has labels that are no attribute: {preview(absent)}.")
            return [name for name in names if name in labels]
    return []
