"""Learns to tag words, to parse sentences and to align sequences, each from examples alone."""

import random

from nltk import Tree
from sklearn.feature_extraction import DictVectorizer

from structk import StructuredSVM, datasets
from structk.structured import Alignment, Chain, Grammar

# Tagging: a matrix of features for each sentence, with a row for each word.
tagged = [Tree.fromstring(text).pos() for text in datasets.load("turkish").X[:600]]
features = [[{"word": word, "end": word[-2:]} for word, _ in sentence] for sentence in tagged]
vectorizer = DictVectorizer().fit([token for sentence in features[:500] for token in sentence])
X = [vectorizer.transform(sentence) for sentence in features]
y = [[tag for _, tag in sentence] for sentence in tagged]
tagger = StructuredSVM(Chain()).fit(X[:500], y[:500])
print(f"tagging: {tagger.score(X[500:], y[500:]):.1%} of held-out words are right")

# Parsing: from tokens to trees.
trees = [Tree.fromstring(text) for text in datasets.load("questions").X[:300]]
tokens = [tree.leaves() for tree in trees]
parser = StructuredSVM(Grammar()).fit(tokens[:200], trees[:200])
print(f"parsing: F1 is {parser.score(tokens[200:], trees[200:]):.1%} on held-out questions")
print(parser.predict([["who", "built", "this", "spaceship", "?"]])[0])

# Aligning: in these generated pairs, A often becomes G, and three letters are lost.
rng = random.Random(0)
aligned = []
for _ in range(150):
    first, cut = "".join(rng.choices("ACGT", k=30)), rng.randrange(27)
    second = "".join(rng.choice("AG") if letter == "A" else letter for letter in first)
    aligned.append((first, second[:cut] + "---" + second[cut + 3 :]))
pairs = [(first, second.replace("-", "")) for first, second in aligned]
aligner = StructuredSVM(Alignment()).fit(pairs[:100], aligned[:100])
print(f"aligning: {aligner.score(pairs[100:], aligned[100:]):.1%} of letters find their partner")
print(*aligner.predict(pairs[-1:])[0], sep="\n")
