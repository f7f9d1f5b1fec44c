"""Generates questions.tsv: synthetic English questions, parsed, and labelled by what they ask for.

    python corpora/make_questions.py > corpora/questions.tsv

The class follows from the phrase in focus. The same nouns also occur elsewhere in questions of
every class, so a bag of words is misled, and a few nouns belong to two classes.
"""

from __future__ import annotations

import random
import re
from collections.abc import Iterator

SEED = 0
SIZE = 1000

#: For each class, the nouns that ask for it and a phrase that does so by itself.
CLASSES = {
    "person": ("author painter queen inventor ruler", "(WHNP (WP who))"),
    "place": ("city country river island capital", "(WHADVP (WRB where))"),
    "time": ("year month century season age", "(WHADVP (WRB when))"),
    "number": ("height price population age capital", "(WHADVP (WRB how) (RB often))"),
    "thing": ("instrument metal engine ship ruler", "(WHNP (WP what))"),
}


def _words(tag: str, words: str) -> list[str]:
    return [f"({tag} {word})" for word in words.split()]


#: <name> stands for one of that name's expansions, all equally likely.
GRAMMAR = {
    "question": [
        "(SBARQ <asking> (SQ (VBD did) <np> (VP <verb> <pp>)) (. ?))",
        "(SBARQ <asking> (SQ (VBD did) <np> (VP <verb>)) (. ?))",
        "(SBARQ <which> (SQ (VP <past> <np>)) (. ?))",
        "(SBARQ <which> (SQ <be> <np> (VP <participle> (PP <preposition>))) (. ?))",
        "(SBARQ (WHNP (WP what)) (SQ <be> <described>) (. ?))",
        "(SBARQ <pp> (, ,) <which> (SQ (VP <past> <np>)) (. ?))",
        "(S (VP <order> <described>) (. .))",
        "(SQ (MD can) (NP (PRP you)) (VP <order> <described>) (. ?))",
    ],
    "asking": ["<alone>", "<which>"],
    "which": ["(WHNP <wh> <focus>)"],
    "described": [
        "(NP <head> <pp>)",
        "(NP <head> (SBAR (WHNP (WDT that)) (S <np> (VP <past>))))",
    ],
    "head": ["(NP (DT the) <focus>)"],
    "np": ["<base>", "<base>", "<base>", "(NP <base> <pp>)"],
    "base": ["(NP <determiner> <nn>)", "(NP <determiner> <adjective> <nn>)"],
    "pp": ["(PP <preposition> <np>)"],
    "nn": ["<telling>", "<neutral>", "<neutral>"],
    "telling": [noun for nouns, _ in CLASSES.values() for noun in _words("NN", nouns)],
    "neutral": _words("NN", "story report museum school committee festival army journey"),
    "wh": _words("WDT", "what which"),
    "be": ["(VBZ is)", "(VBD was)"],
    "order": _words("VB", "name give identify"),
    "verb": _words("VB", "choose reach describe find record change remember"),
    "past": _words("VBD", "chose reached described found recorded changed followed"),
    "participle": _words("VBN", "known named chosen listed remembered"),
    "determiner": _words("DT", "the the this that"),
    "adjective": _words("JJ", "famous first last great northern new usual royal"),
    "preposition": _words("IN", "of of in for near after with"),
}


def questions() -> Iterator[tuple[str, str]]:
    """Distinct (class, tree) pairs, the classes taking turns."""
    # random() is the one method whose sequence Python keeps the same across versions.
    draw = random.Random(SEED).random
    seen: set[str] = set()
    while len(seen) < SIZE:
        label = list(CLASSES)[len(seen) % len(CLASSES)]
        nouns, alone = CLASSES[label]
        rules = {**GRAMMAR, "focus": _words("NN", nouns), "alone": [alone]}
        tree = "<question>"
        while slot := re.search(r"<(\w+)>", tree):
            choices = rules[slot[1]]
            tree = tree.replace(slot[0], choices[int(draw() * len(choices))], 1)
        if tree not in seen:
            seen.add(tree)
            yield label, tree


if __name__ == "__main__":
    print("label\ttree")
    for row in questions():
        print(*row, sep="\t")
