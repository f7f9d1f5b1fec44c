"""Sequences of every accepted type, as one flat array of symbols."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral, Number
from typing import Any, NamedTuple

import numpy as np

from structk.arrays import Array, Integers, Items
from structk.checks import check_choice, check_flag
from structk.errors import DataError, ItemError, warn
from structk.items import is_missing, libraries_of
from structk.kernels.vocabulary import Symbols

#: An alphabet's symbols are the places of its letters. DNA's complement is then 3 - symbol.
LETTERS = {"dna": "ACGT", "protein": "ACDEFGHIKLMNPQRSTVWY"}
_AMBIGUOUS = {"dna": "NRYSWKMBDHV-.", "protein": "XBZJUO-."}
_REFUSED = -2
#: Without an alphabet a character's symbol is its code point, and other tokens follow those.
_FIRST_TOKEN = sys.maxunicode + 1


class WordShape(NamedTuple):
    """The words that a kernel compares. A kernel that has them gives this as `_word`."""

    length: int
    alphabet: str | None
    both_strands: bool


@dataclass(frozen=True)
class Encoded:
    """Item i is symbols[offsets[i] : offsets[i + 1]], in int32. An ambiguous letter is -1."""

    symbols: Integers
    offsets: Integers

    @classmethod
    def of_rows(cls, matrix: Integers) -> Encoded:
        offsets = np.arange(len(matrix) + 1, dtype=np.int64) * matrix.shape[1]
        return cls(np.ascontiguousarray(matrix, dtype=np.int32).ravel(), offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Integers:
        return np.diff(self.offsets)

    @property
    def longest(self) -> int:
        return int(self.lengths.max(initial=0))

    def blocks(self, size: int) -> Iterator[Encoded]:
        """Runs of whole items, each of at most `size` symbols or else a single item."""
        first = 0
        while first < len(self):
            start = self.offsets[first]
            last = max(int(np.searchsorted(self.offsets, start + size, "right")) - 1, first + 1)
            offsets = self.offsets[first : last + 1]
            yield Encoded(self.symbols[start : offsets[-1]], offsets - start)
            first = last

    def word_starts(self, length: int) -> Integers:
        """The places in `symbols` where a word starts that has no ambiguous letter."""
        stops = np.union1d(np.flatnonzero(self.symbols < 0), self.offsets[1:])
        places = np.flatnonzero(self.symbols >= 0)
        room = stops[np.searchsorted(stops, places, "right")] - places
        starts: Integers = places[room >= length]
        return starts

    def words(self, length: int) -> Integers:
        """Those words, a row each."""
        words: Integers = self.symbols[self.word_starts(length)[:, None] + np.arange(length)]
        return words

    def other_strand(self) -> Encoded:
        """The reverse complement of all the DNA at once, so that the last item comes first."""
        symbols = self.symbols[::-1]
        return Encoded(
            np.where(symbols < 0, symbols, 3 - symbols), self.offsets[-1] - self.offsets[::-1]
        )


def check_alphabet(alphabet: object, reverse_complement: object = False) -> None:
    check_choice("alphabet", alphabet, [None, *LETTERS])
    check_flag("reverse_complement", reverse_complement)
    if reverse_complement and alphabet == "protein":
        raise ValueError("reverse_complement is for DNA, but the alphabet is 'protein'")


def encode(
    items: Items,
    alphabet: str | None,
    tokens: Symbols | None = None,
    case_advice: str = 'pass alphabet="dna" to fold case',
) -> Encoded:
    """Without an alphabet, `tokens` numbers whatever is not a single character."""
    if not isinstance(items, list):
        if not (isinstance(items, np.ndarray) and items.ndim == 2 and items.dtype.kind in "iub"):
            raise DataError(
                "a sequence kernel takes strings or lists of tokens, not a matrix of numbers; "
                "for vectors use a kernel such as RBF()"
            )
        items = items.tolist()
    all_text = set(map(type, items)) <= {str}
    if not all_text:
        items = [plain(item, i) for i, item in enumerate(items)]
    if alphabet is not None:
        texts = items if all_text else [_as_text(x, i, alphabet) for i, x in enumerate(items)]
        return _encode_letters(texts, alphabet)
    offsets = _offsets(items)
    tokens = Symbols() if tokens is None else tokens
    if all_text or all(isinstance(item, str) for item in items):
        return Encoded(_code_points("".join(items), tokens, case_advice), offsets)
    return Encoded(_encode_tokens(items, offsets, tokens), offsets)


def plain(item: Any, position: int = 0) -> Sequence[Any]:
    """A sequence as a string, or as a list or tuple of tokens."""
    if isinstance(item, bytes | bytearray):
        return item.decode("latin-1")
    if isinstance(item, str) or type(item) in (list, tuple):
        return item  # type: ignore[no-any-return]
    if isinstance(item, np.ndarray) and item.ndim == 1:
        return list(item.tolist())
    libraries = libraries_of(item)
    if "Bio" in libraries:
        try:
            return bytes(getattr(item, "seq", item)).decode("latin-1")
        except (TypeError, ValueError):
            raise ItemError(position, f"this {type(item).__name__} has no letters") from None
    if isinstance(item, Sequence) and "nltk" not in libraries:
        return list(item)
    found = f"a missing value ({item})" if is_missing(item) else type(item).__name__
    raise ItemError(position, f"expected a string or a list of tokens, not {found}")


def spell(symbols: Iterable[int], alphabet: str | None, tokens: Symbols | None = None) -> str:
    """Symbols as readable text, with spaces between tokens."""
    if alphabet is not None:
        return "".join(LETTERS[alphabet][symbol] for symbol in symbols)
    if tokens is None or tokens.size == 0:
        return "".join(map(chr, symbols))
    return " ".join(
        chr(s) if s < _FIRST_TOKEN else str(tokens.value(s - _FIRST_TOKEN)) for s in symbols
    )


def _offsets(items: Sequence[Sequence[Any]]) -> Integers:
    offsets = np.zeros(len(items) + 1, dtype=np.int64)
    np.cumsum(np.fromiter(map(len, items), np.int64, len(items)), out=offsets[1:])
    return offsets


def _code_points(text: str, tokens: Symbols, case_advice: str) -> Integers:
    if not text.isascii():
        return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<i4").astype(np.int32)
    letters = text.encode("ascii")
    tokens.sample, indexed = letters[:1000], b"" if tokens.parent is None else tokens.parent.sample
    if _is_mixed_case_dna(letters) or (indexed and _is_mixed_case_dna(indexed + tokens.sample)):
        warn(
            "these sequences look like DNA in mixed case, and 'a' will not match 'A'; "
            + case_advice
        )
    return np.frombuffer(letters, np.uint8).astype(np.int32)


def _is_mixed_case_dna(letters: bytes) -> bool:
    if letters.isupper() or letters.islower() or len(letters) < 8:
        return False
    return len(letters.translate(None, b"ACGTUNacgtun")) <= 0.05 * len(letters)


class _TokenSymbols(dict[Any, int]):
    def __init__(self, tokens: Symbols) -> None:
        self.tokens = tokens

    def __missing__(self, token: Any) -> int:
        is_character = isinstance(token, str) and len(token) == 1
        self[token] = ord(token) if is_character else _FIRST_TOKEN + self.tokens[token]
        return self[token]


def _encode_tokens(items: list[Sequence[Any]], offsets: Integers, tokens: Symbols) -> Integers:
    symbols = np.empty(offsets[-1], dtype=np.int32)
    symbol_of, accepted = _TokenSymbols(tokens).__getitem__, {str, int}
    for i, item in enumerate(items):
        # By type, since 1.0 would be found in the dictionary as 1.
        for kind in set(map(type, item)) - accepted:
            if issubclass(kind, Number) and not issubclass(kind, Integral):
                raise ItemError(
                    i,
                    f"a {kind.__name__} can't be a token; use strings or whole numbers, "
                    "or for vectors a kernel such as RBF()",
                )
            accepted.add(kind)
        try:
            symbols[offsets[i] : offsets[i + 1]] = list(map(symbol_of, item))
        except TypeError as error:
            raise ItemError(i, f"tokens must be hashable, as strings are ({error})") from None
    return symbols


def _as_text(item: Sequence[Any], position: int, alphabet: str) -> str:
    if isinstance(item, str):
        return item
    for token in item:
        if not (isinstance(token, str) and len(token) == 1):
            raise ItemError(position, f"the token {token!r} is no letter of alphabet={alphabet!r}")
    return "".join(item)


def _translation(alphabet: str) -> bytes:
    symbols = dict.fromkeys(_AMBIGUOUS[alphabet], -1)
    symbols |= {letter: symbol for symbol, letter in enumerate(LETTERS[alphabet])}
    if alphabet == "dna":
        symbols["U"] = symbols["T"]
    table = np.full(256, _REFUSED, dtype=np.int8)
    for letter, symbol in symbols.items():
        table[[ord(letter), ord(letter.lower())]] = symbol
    return table.tobytes()


_TRANSLATIONS = {alphabet: _translation(alphabet) for alphabet in LETTERS}


def _encode_letters(texts: list[str], alphabet: str) -> Encoded:
    if alphabet == "protein":
        texts = [text.removesuffix("*") for text in texts]
    offsets = _offsets(texts)
    letters = "".join(texts).encode("ascii", "replace").translate(_TRANSLATIONS[alphabet])
    symbols: Array = np.frombuffer(letters, np.int8)
    if (at := letters.find(_REFUSED % 256)) >= 0:
        i = int(np.searchsorted(offsets, at, "right")) - 1
        raise ItemError(i, _refusal(texts[i], int(at - offsets[i]), alphabet))
    return Encoded(symbols.astype(np.int32), offsets)


def _refusal(text: str, at: int, alphabet: str) -> str:
    letter = text[at]
    found = f"{letter!r} (letter {at + 1})"
    if alphabet == "protein" and letter == "*":
        return f"{found} is a stop inside the protein; cut the sequence there, or write X"
    if alphabet == "dna" and letter.isascii() and letter.isalpha():
        return f'{found} is not a DNA letter; for proteins pass alphabet="protein"'
    kind = "DNA" if alphabet == "dna" else "protein"
    return f"{found} is not a {kind} letter; remove it, or use a kernel with alphabet=None"
