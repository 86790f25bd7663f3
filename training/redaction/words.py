"""Builds the lexicon: a class and some traits for each known word."""

import gzip
import importlib
import re
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import spacy
import wordfreq
from faker.config import AVAILABLE_LOCALES
from sklearn.cluster import MiniBatchKMeans
from sklearn.neural_network import MLPRegressor

from sampler.redaction.folding import fold
from sampler.redaction.lexicon import ENDINGS
from training.redaction.splits import Row

OTHER_LANGUAGES = ("de", "es", "fr", "it", "pt", "nl", "ru")
_OWN_CLASS, _OWN_CLASS_ABROAD, _CLUSTERS = 2500, 120, 400
_WORD = re.compile(rb"[A-Za-z]+")


def _spellings(words: list[str]) -> list[str]:
    return [folded.decode() for word in words if (folded := fold(word)).isalpha()]


@dataclass
class Names:
    """Most common first."""

    first: list[str]
    last: list[str]
    first_abroad: list[str]
    last_abroad: list[str]

    @classmethod
    def read(cls, data: Path) -> "Names":
        first, last = (
            gzip.decompress((data / "pii" / name).read_bytes()).decode().title().split()
            for name in ("first_names.txt.gz", "surnames.txt.gz")
        )
        return cls(first, last, _faker_names("first_"), _faker_names("last_"))


def _faker_names(prefix: str) -> list[str]:
    names: set[str] = set()
    for locale in AVAILABLE_LOCALES:
        try:
            provider = importlib.import_module(f"faker.providers.person.{locale}").Provider
        except ModuleNotFoundError:
            continue
        for attribute, value in vars(provider).items():
            if attribute.startswith(prefix) and isinstance(value, tuple | list | dict):
                names.update(name for name in value if isinstance(name, str))
    return sorted(name for name in names if name.istitle() and fold(name).isalpha())


def _ranks(words: list[str]) -> dict[str, int]:
    ranks: dict[str, int] = {}
    for rank, word in enumerate(words):
        ranks.setdefault(word, rank)
    return ranks


def _person_shares(rows: list[Row]) -> dict[str, tuple[float, int]]:
    """For each word: how often it is in a name when it has a capital, and out of how many."""
    seen, named = Counter(), Counter()
    for row in rows:
        inside = {
            index
            for span in row["spans"]
            if span["type"] == "PERSON"
            for index in range(span["start"], span["end"])
        }
        for word in _WORD.finditer(fold(row["text"])):
            if word[0].istitle():
                seen[word[0].decode().lower()] += 1
                named[word[0].decode().lower()] += word.start() in inside
    return {word: (named[word] / count, count) for word, count in seen.items()}


def _personhood(inputs: np.ndarray, words: list[str], rows: list[Row]) -> np.ndarray:
    """Each word is scored by models that never saw it, so that known words look like new ones."""
    shares = _person_shares(rows)
    target = np.array([shares.get(word, (0, 0))[0] for word in words])
    count = np.array([shares.get(word, (0, 0))[1] for word in words])
    folds = np.arange(len(words)) % 4
    scores = np.zeros(len(words))
    for held in range(4):
        use = (folds != held) & (count > 0)
        model = MLPRegressor(hidden_layer_sizes=(64,), alpha=0.02, max_iter=12, random_state=0)
        model.fit(inputs[use], target[use], sample_weight=np.sqrt(np.minimum(count[use], 9)))
        scores[folds == held] = model.predict(inputs[folds == held])
    return scores


def build_lexicon(names: Names, rows: list[Row]) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The lexicon's arrays, and the levels that each id of traits stands for."""
    vocab = spacy.load("en_core_web_lg", exclude=["ner", "parser", "tagger", "tok2vec"]).vocab
    cased: dict[str, int] = {}  # The model lists its keys from most to least common.
    vector_rows: dict[str, int] = {}
    for rank, (key, row) in enumerate(vocab.vectors.key2row.items()):
        for word in _spellings([vocab.strings[key]]):
            cased.setdefault(word, rank)
            vector_rows.setdefault(word.lower(), row)
    english = _ranks(_spellings(wordfreq.top_n_list("en", 100_000)))
    abroad: dict[str, int] = {}
    for language in OTHER_LANGUAGES:
        top = wordfreq.top_n_list(language, 60_000 if language == "de" else 20_000)
        for word, rank in _ranks(_spellings(top)).items():
            abroad[word] = min(rank, abroad.get(word, rank))
    first, last, first_abroad, last_abroad = (
        _ranks([name.lower() for name in _spellings(listed)]) for listed in vars(names).values()
    )
    words = sorted({*vector_rows, *abroad, *first, *last, *first_abroad, *last_abroad})

    def ranks(table: dict[str, int], spell=str) -> np.ndarray:
        return np.array([table.get(spell(word), 1_000_000) for word in words])

    lower, title, in_english = ranks(cased), ranks(cased, str.title), ranks(english)
    has_vector = np.array([word in vector_rows for word in words])
    capital_bias = np.log((lower + 20) / (title + 20))
    levels = {
        "capital": np.digitize(capital_bias, [-1.5, -0.6, -0.01, 0.01, 0.8]),
        "acronym": ranks(cased, str.upper) < np.minimum(lower, title),
        "english": 3 - np.digitize(in_english, [3000, 15_000, 100_000]),
        "abroad": 2 - np.digitize(ranks(abroad), [4000, 100_000]),
        "first": np.maximum(
            3 - np.digitize(ranks(first), [1000, 6000, 100_000]), 2 * (ranks(first_abroad) < 10**6)
        ),
        "last": np.maximum(
            3 - np.digitize(ranks(last), [2000, 20_000, 100_000]), 2 * (ranks(last_abroad) < 10**6)
        ),
    }
    vectors = vocab.vectors.data[[vector_rows[w] for w in words if w in vector_rows]]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    hints = np.column_stack([np.eye(6, dtype=np.float32)[level * 1] for level in levels.values()])
    person = np.zeros(len(words), int)
    person[has_vector] = 1 + np.digitize(
        _personhood(
            np.hstack([vectors * 5, hints[has_vector]]),
            [w for w in words if w in vector_rows],
            rows,
        ),
        [0.05, 0.12, 0.25, 0.4, 0.55, 0.7, 0.85],
    )

    classes = np.zeros(len(words), np.uint16)  # 0 leaves it to the word's ending.
    clusters = MiniBatchKMeans(_CLUSTERS, random_state=0, batch_size=4096, n_init=1)
    clusters.fit(vectors[np.minimum(lower, title)[has_vector] < 150_000])
    classes[has_vector] = ENDINGS + clusters.predict(vectors)
    own = (in_english < _OWN_CLASS) | (ranks(abroad) < _OWN_CLASS_ABROAD)
    own &= (person < 6) | (capital_bias < 0)
    own |= np.isin(words, Path(__file__).with_name("cue_words.txt").read_text().split())
    classes[own] = ENDINGS + _CLUSTERS + np.arange(own.sum())

    table = np.column_stack([person, *levels.values()])
    profiles, traits = np.unique(np.vstack([table[:1] * 0, table]), axis=0, return_inverse=True)
    traits = traits[1:].astype(np.uint16)  # Traits 0 are those of an unknown word.
    listed = (profiles[:, 5] > 0) | (profiles[:, 6] > 0)
    namelike = listed | (profiles[:, 0] >= 4) | ~profiles[:, [0, 4]].any(axis=1)

    common = (in_english < 20_000) | (ranks(abroad) < 2500)
    unlisted = (levels["first"] < 2) & (levels["last"] < 3)
    everyday = ((in_english < 20_000) & (capital_bias < -0.3)) | (ranks(abroad) < 300) & (
        person < 7
    )
    everyday |= common & ~namelike[traits] & (in_english >= 20_000)
    plain_lower = everyday | (common & ~namelike[traits])
    plain_title = (in_english < 8000) & (person <= 2) & unlisted
    spelled = np.array(words, dtype=object)

    def joined(*parts: list[str]) -> np.ndarray:
        return np.frombuffer(" ".join(word for part in parts for word in part).encode(), np.uint8)

    hashes = np.array([zlib.crc32(word.encode()) for word in words] + [2**32 - 1], np.uint32)
    hashes, order = np.unique(hashes, return_index=True)
    arrays = {
        "plain": joined(spelled[plain_lower], [word.title() for word in spelled[plain_title]]),
        "everyday": joined(spelled[everyday]),
        "hash_steps": np.diff(hashes, prepend=np.uint32(0)),
        "classes": np.append(classes, np.uint16(0))[order],
        "traits": np.append(traits, np.uint16(0))[order],
        "namelike": namelike,
    }
    return arrays, profiles
