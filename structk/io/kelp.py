"""KeLP lines: `label |BT:name| tree |ET| |BV:name| word:1 |EV| ...`, and pairs of such examples."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from structk.errors import DataError
from structk.io.dataset import Dataset
from structk.io.labels import parse_label
from structk.io.numerals import is_number, parse_number
from structk.io.options import Options
from structk.io.penn import parse_tree
from structk.io.source import Entry, RecordError, Source, shown
from structk.io.views import PAIR, View, Views, read_views

_MARK = re.compile(r"\|(?:B([A-Z]{1,2})(?::([^|]{0,200}))?|([<,>]))\|")
_UNNAMED = re.compile(r"(?![-+.\d]+\s)[^\s|]+\s+\|B[A-Z]{1,2}\||.*\|B(?:DV|Q)\|")
_NAMED = re.compile(r"\|B[A-Z]{1,2}:[^|]+\||\|<\|")
_ELEMENT = re.compile(r"\(([^()]*)\)\s*")


def recognise(lines: list[str]) -> bool:
    found = sum(bool(_NAMED.search(line) or _UNNAMED.match(line)) for line in lines)
    return 2 * found >= len(lines)


def read(source: Source) -> Iterator[Dataset]:
    entries = source.parsed(source.content_lines(), partial(_entry, options=source.options))
    label = source.options.label
    found = not label
    for batch in read_views(source, entries):
        found = found or bool(np.any(batch.y != -1))
        yield batch
    if not found:
        raise DataError(f"{source.name}: label={label!r} names no label of any line")


def _entry(number: int, line: str, options: Options) -> Entry:
    labels, views, end, mark = _example(line, 0, options)
    if mark == "<":
        _, first, end, comma = _example(line, end, options)
        _, second, end, close = _example(line, end, options)
        if (comma, close) != (",", ">") or not first or not second:
            raise RecordError("a pair is written |<| views |,| views |>|")
        stray, later, end, mark = _example(line, end, options)
        if stray or PAIR in later or later.keys() & views:
            raise RecordError("only views with names of their own may follow a pair")
        views = {PAIR: View("pair", (first, second)), **views, **later}
    if mark:
        raise RecordError(f"|{mark}| is out of place")
    if not views:
        raise RecordError("expected a view, such as |BT:name| (A b) |ET|")
    return Entry(number, views, _label(labels, options))


def _example(line: str, at: int, options: Options) -> tuple[list[str], Views, int, str]:
    """The labels and views from `at` to the next mark of a pair; where that ends, and the mark."""
    labels: list[str] = []
    views: Views = {}
    while True:
        mark = _MARK.search(line, at)
        words = line[at : mark.start() if mark else None].split()
        if views and words:
            raise RecordError(f"{shown(words[0])} stands outside any view")
        labels += words
        if not mark or mark[3]:
            return labels, views, mark.end() if mark else len(line), mark[3] if mark else ""
        code, name = mark[1], (mark[2] or str(len(views))).strip()
        closing = f"|E{code}|"
        close = line.find(closing, mark.end())
        if close < 0 or line.find(f"|B{code}:", mark.end(), close) >= 0:
            raise RecordError(f"{mark[0]} is not closed by {closing}")
        if name in views:
            raise RecordError(f"two views are named {name!r}")
        try:
            views[name] = _view(code, line[mark.end() : close].strip(), options)
        except RecordError as problem:
            raise RecordError(f"in the view {name!r}: {problem}") from None
        at = close + len(closing)


def _view(code: str, text: str, options: Options) -> View:
    if code == "T":
        return View("tree", parse_tree(text or "()", options))
    if code == "V":
        return View("vector", _features(text))
    if code == "DV":
        return View("vector", np.array([_value(word) for word in text.replace(",", " ").split()]))
    if code == "S":
        return View("sequence", text.split() if options.tokens else text)
    if code == "Q":
        if _ELEMENT.sub("", text):
            raise RecordError("a sequence is written (one)(two)(three)")
        return View("sequence", [element.strip() for element in _ELEMENT.findall(text)])
    raise RecordError(f"|B{code}| views can't be read, only |BT|, |BV|, |BDV|, |BS| and |BQ|")


def _features(text: str) -> dict[str, float]:
    features = {}
    for word in text.split():
        name, _, value = word.rpartition(":")
        if not name:
            raise RecordError(f"expected feature:value, not {shown(word)}")
        if name in features:
            raise RecordError(f"the feature {shown(name)} occurs twice")
        features[name] = _value(value)
    return features


def _value(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value) or "_" in text:
        raise RecordError(f"{shown(text)} is not a finite number")
    return value


def _label(words: list[str], options: Options) -> Any:
    """A class is a word, and a target for regression is `name:number`."""
    if options.label is False:
        return None
    targets = {name: value for name, _, value in (word.rpartition(":") for word in words) if name}
    if options.label is not None:
        name = str(options.label)
        if name in targets and is_number(targets[name]):
            return parse_number(targets[name])
        return 1 if name in words else -1
    if len(words) > 1:
        raise RecordError(
            f"the line has {len(words)} labels ({shown(' '.join(words))}); "
            "pass label=NAME to read one target, or one class against the rest"
        )
    if not words:
        return None
    return parse_label(words[0].rpartition(":")[2] if options.numeric else words[0], options)
