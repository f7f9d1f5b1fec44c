"""Named properties: a record's label, id and group, and the data on a graph's nodes and edges."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np

from structk.io.labels import check_length, parse_label
from structk.io.options import Options
from structk.io.source import Entry, RecordError, shown

#: Where each is looked for, in any case, unless an option names the property.
_USUAL = {
    "label": ("label", "class", "target", "y"),
    "id": ("id", "sent_id", "name"),
    "group": ("group", "qid"),
}


def annotate(line: int, item: Any, properties: Mapping[Any, Any], options: Options) -> Entry:
    label, id, group = (_property(role, properties, options) for role in _USUAL)
    if isinstance(label, str):
        label = parse_label(label.strip(), options)
    elif label is not None and options.numeric:
        label = float(label)
    if isinstance(group, str):
        check_length(group, "group")
    return Entry(line, item, label, "" if id is None else str(id), group)


def _property(role: str, properties: Mapping[Any, Any], options: Options) -> Any:
    name = getattr(options, role)
    if name is False:
        return None
    if name is None:
        spelled = {str(key).lower(): key for key in properties}
        name = next((spelled[usual] for usual in _USUAL[role] if usual in spelled), None)
    elif properties.get(name) is None:
        found = ", ".join(shown(str(key)) for key in list(properties)[:12]) or "none"
        raise RecordError(f"{role}={name!r} names no property of this record; it has {found}")
    value = None if name is None else properties[name]
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, int | float) and abs(value) < (2**63 if isinstance(value, int) else 1e308):
        return value
    raise RecordError(f"the {role} must be text or a finite number, not {shown(str(value))}")


def tidy(graph: Any) -> Any:
    """Makes a `label` that is a list a tuple, and `attributes` an array, on nodes and edges."""
    for *_, data in chain(graph.nodes(data=True), graph.edges(data=True)):
        if isinstance(data.get("label"), list):
            data["label"] = tuple(data["label"])
        if "attributes" in data:
            data["attributes"] = _numbers(data["attributes"])
    return graph


def _numbers(value: Any) -> Any:
    words = value.strip("[]() ").replace(",", " ").split() if isinstance(value, str) else value
    try:
        numbers = np.array(words, dtype=np.float64, ndmin=1)
        if numbers.ndim == 1 and np.isfinite(numbers).all():
            return numbers
    except (ValueError, TypeError, OverflowError):
        pass
    raise RecordError(f"attributes must be finite numbers, not {shown(str(value))}")
