"""Made-up corpora whose labels follow from known words."""

import warnings

import numpy as np
import pandas as pd

from termwise import TextClassifier

CUES = {
    "neg": ["awful", "boring", "waste", "not good"],
    "pos": ["superb", "lovely", "great", "not bad"],
}
# A recipe with nothing to search for, which scikit-learn can also make.
PLAIN = {
    "tokens": "words",
    "word_ngrams": 1,
    "char_ngrams": 0,
    "min_df": 1,
    "weighting": "tfidf",
    "class_weight": None,
}


def filler(size=400):
    random = np.random.default_rng(99)
    return sorted({"".join(random.choice(list("bcdfghjklmaeiou"), 5)) for _ in range(size)})


def reviews(n_rows, cues=CUES, seed=0, noise=0.15, shares=None):
    """Each text has filler and three cues, of which a share `noise` come from any class."""
    random, words, classes = np.random.default_rng(seed), filler(), list(cues)
    zipf = 1 / np.arange(1, len(words) + 1)
    rows = []
    for label in random.choice(classes, n_rows, p=shares):
        sources = [random.choice(classes) if random.random() < noise else label for _ in range(3)]
        parts = [random.choice(cues[source]) for source in sources]
        parts += list(random.choice(words, random.integers(5, 25), p=zipf / zipf.sum()))
        text = " ".join(random.permutation(parts)).capitalize() + "."
        rows.append((text, str(label), str(random.choice(["red", "blue", "green"]))))
    return pd.DataFrame(rows, columns=["text", "label", "colour"])


def topics(n_classes):
    return {f"topic {k}": [f"cue{k}x{j}" for j in range(4)] for k in range(n_classes)}


def fitted(rows, **params):
    """A TextClassifier fitted on the columns `text` and `label`, with its warnings in `notes_`."""
    texts = rows.drop(columns="label") if "categorical" in params else rows.text
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        return TextClassifier(**{"top_n_sweep": [5, 20], **params}).fit(texts, rows.label)


TAGS = {"billing": 0.4, "login": 0.25, "food, drink": 0.15, "慢": 0.06}


def tickets(n_rows, tags=TAGS, seed=0, noise=0.1):
    """Each text has any of the tags, or none. A tag's cue is missing or stray with some chance."""
    random, words = np.random.default_rng(seed), filler()
    rows = []
    for _ in range(n_rows):
        labels = [tag for tag, share in tags.items() if random.random() < share]
        cues = [
            f"cue{k}x{random.integers(2)}"
            for k, (tag, share) in enumerate(tags.items())
            if random.random() < (1 - noise if tag in labels else noise * share)
        ]
        text = " ".join(random.permutation([*cues, *random.choice(words, 8)]))
        rows.append((text, sorted(labels)))
    return pd.DataFrame(rows, columns=["text", "label"])


def questions(row_count, seed=0):
    """Texts whose label follows from a word stem or from the first word.

    A small model of them needs both stem features and mark features.
    """
    random, words = np.random.default_rng(seed), filler()
    stems = {"complaint": ["disappoint", "frustrat"], "praise": ["delight", "impress"]}
    suffixes = ["ed", "ing", "s", "ingly", "ment", "ful", "ion", "ive"]
    rows = []
    for label in random.choice([*stems, "question"], row_count):
        tokens = list(random.choice(words, 6))
        tokens.insert(0 if label == "question" else 3, "why")
        if label in stems and random.random() < 0.9:
            tokens.insert(2, random.choice(stems[label]) + random.choice(suffixes))
        rows.append((" ".join(tokens), str(label)))
    return pd.DataFrame(rows, columns=["text", "label"])


NOUNS = {
    "animal": "dog cat horse cow sheep goat pig lion tiger wolf fox bear rabbit deer zebra monkey"
    " elephant giraffe camel donkey otter badger squirrel leopard",
    "fruit": "apple pear plum peach cherry grape lemon lime mango melon banana apricot fig papaya"
    " pineapple strawberry raspberry blueberry tangerine grapefruit guava nectarine coconut berry",
    "vehicle": "car bus truck van train tram bicycle scooter tractor taxi jeep lorry motorcycle"
    " ambulance limousine sedan minivan wagon boat ferry airplane helicopter yacht locomotive",
}
OPENINGS = ["I saw a", "There is the", "Look, one", "We had that", "Here comes my"]


def things():
    """Each noun occurs once, so only a pretrained encoder can predict its label."""
    random = np.random.default_rng(0)
    rows = [
        (f"{random.choice(OPENINGS)} {noun}", label)
        for label, nouns in NOUNS.items()
        for noun in nouns.split()
    ]
    return pd.DataFrame(rows, columns=["text", "label"])
