"""Builds the lexicon: a class and some traits for each known word."""

import re
from collections import Counter
from collections.abc import Callable, Container
from pathlib import Path
from typing import NamedTuple

import numpy as np
import spacy
import wordfreq
from sklearn.cluster import MiniBatchKMeans
from sklearn.neural_network import MLPRegressor

from sampler.redaction.folding import fold
from sampler.redaction.lexicon import ENDINGS, LETTERS, LOWER, SLOTS, UPPER, Spelling
from training.redaction.splits import Row
from training.redaction.word_lists import OTHER_LANGUAGES, Names, dictionary, spellings

_OWN_CLASS, _OWN_CLASS_ABROAD, _CLUSTERS = 2500, 120, 400
_MOST_WORDS = 400_000
_TERMS = "iban bic vin pin ssn nie dni nif cpf tel fax email driver steuer konto chatgpt"
"""Labels in forms, which some list or other also has as names."""
_UNRANKED = 1_000_000
_WORD = re.compile(rb"[A-Za-z]+")


class Traits(NamedTuple):
    """A column of small levels for each trait. 0 means unknown, or not at all."""

    person: np.ndarray
    capital: np.ndarray
    """How much more often it is written with a capital than without."""
    acronym: np.ndarray
    english: np.ndarray
    abroad: np.ndarray
    first: np.ndarray
    last: np.ndarray
    ordinary: np.ndarray
    """An English dictionary has it in lower case."""
    proper: np.ndarray
    ordinary_abroad: np.ndarray

    def never_names(self) -> np.ndarray:
        listed = (self.first >= 2) | (self.last >= 2)
        return (self.ordinary > 0) & (self.person <= 2) & ~listed

    def lower_case_names(self) -> np.ndarray:
        ordinary = (self.ordinary > 0) | (self.abroad == 2) | (self.ordinary_abroad == 1)
        likely = (
            (self.first == 3) & (self.person >= 3)
            | (self.person >= 5)
            | (self.last == 3) & (self.person >= 4)
        )
        possible = (
            (self.person >= 3) | (self.first + self.last > 0) | (self.person + self.abroad == 0)
        )
        return np.where(ordinary, likely, possible)


class _Vocabulary:
    def __init__(self, names: Names) -> None:
        vocab = spacy.load("en_core_web_lg", exclude=["ner", "parser", "tagger", "tok2vec"]).vocab
        cased: dict[str, int] = {}  # The model lists its keys from most to least common.
        vector_rows: dict[str, int] = {}
        for rank, (key, row) in enumerate(vocab.vectors.key2row.items()):
            for word in spellings([vocab.strings[key]]):
                cased.setdefault(word, rank)
                vector_rows.setdefault(word.lower(), row)
        abroad: dict[str, int] = {}
        for language in OTHER_LANGUAGES:
            top = wordfreq.top_n_list(language, 60_000 if language == "de" else 20_000)
            for word, rank in _ranks(top).items():
                abroad[word] = min(rank, abroad.get(word, rank))
        lists = [_ranks(listed) for listed in vars(names).values()]
        self.words = sorted(set(vector_rows).union(abroad, *lists))
        self.first, self.last, self.first_abroad, self.last_abroad = map(self._column, lists)
        self.lower, self.title, self.upper = (
            self._column(cased, spell) for spell in (str, str.title, str.upper)
        )
        self.english = self._column(_ranks(wordfreq.top_n_list("en", 100_000)))
        self.abroad = self._column(abroad)
        self.has_vector = self.among(vector_rows)
        self.vectors = vocab.vectors.data[[vector_rows[w] for w in self.words if w in vector_rows]]
        self.vectors /= np.linalg.norm(self.vectors, axis=1, keepdims=True) + 1e-9

    def among(self, words: Container[str], spell: Callable[[str], str] = str) -> np.ndarray:
        return np.array([spell(word) in words for word in self.words])

    def _column(self, ranks: dict[str, int], spell: Callable[[str], str] = str) -> np.ndarray:
        return np.array([ranks.get(spell(word), _UNRANKED) for word in self.words])


def _ranks(words: list[str]) -> dict[str, int]:
    return {word.lower(): rank for rank, word in reversed(list(enumerate(spellings(words))))}


def _traits(words: _Vocabulary) -> Traits:
    def level(ranks: np.ndarray, *limits: int) -> np.ndarray:
        return len(limits) - np.digitize(ranks, limits)

    english, german = dictionary("american-english-large"), dictionary("ngerman")
    abroad = german | dictionary("french") | dictionary("spanish")
    bias = np.log((words.lower + 20) / (words.title + 20))
    return Traits(
        person=np.zeros(len(words.words), int),
        capital=np.digitize(bias, [-1.5, -0.5, -0.01, 0.01, 0.8]),
        acronym=1 * (words.upper < np.minimum(words.lower, words.title)),
        english=level(words.english, 3000, 15_000, 100_000),
        abroad=level(words.abroad, 4000, 100_000),
        first=np.maximum(
            level(words.first, 1000, 6000, 100_000), 2 * (words.first_abroad < _UNRANKED)
        ),
        last=np.maximum(
            level(words.last, 2000, 20_000, 100_000), 2 * (words.last_abroad < _UNRANKED)
        ),
        ordinary=1 * words.among(english),
        proper=1 * words.among(english, str.title),
        ordinary_abroad=np.maximum(words.among(abroad), 2 * words.among(german, str.title)),
    )


def _sightings(words: list[str], rows: list[Row]) -> tuple[np.ndarray, np.ndarray]:
    """How often each word has a capital in the rows, and how often it is then in a name."""
    seen, named = Counter(), Counter()
    for row in rows:
        spans = (span for span in row["spans"] if span["type"] == "PERSON")
        inside = {index for span in spans for index in range(span["start"], span["end"])}
        for word in _WORD.finditer(fold(row["text"])):
            if word[0].istitle():
                seen[word[0].decode().lower()] += 1
                named[word[0].decode().lower()] += word.start() in inside
    return np.array([seen[word] for word in words]), np.array([named[word] for word in words])


def _personhood(
    words: _Vocabulary, traits: Traits, seen: np.ndarray, named: np.ndarray
) -> np.ndarray:
    """Each word is scored by a model that never saw it, so that known words look like new ones."""
    has = words.has_vector
    hints = [np.eye(column.max() + 1, dtype=np.float32)[column[has]] for column in traits[1:]]
    inputs = np.hstack([words.vectors * 5, *hints])
    seen, named = seen[has], named[has]
    folds = np.arange(len(inputs)) % 5
    scores = np.zeros(len(inputs))
    for held in range(5):
        use = (folds != held) & (seen > 0)
        model = MLPRegressor(hidden_layer_sizes=(96,), alpha=0.1, max_iter=12, random_state=0)
        model.fit(inputs[use], named[use] / seen[use], np.sqrt(np.minimum(seen[use], 9)))
        scores[folds == held] = model.predict(inputs[folds == held])
    scores = np.where(seen >= 8, (named + 8 * scores) / (seen + 8), scores)
    return 1 + np.digitize(scores, [0.05, 0.12, 0.25, 0.4, 0.55, 0.7, 0.85])


def _classes(words: _Vocabulary, traits: Traits) -> np.ndarray:
    """Common words have a class each, and others share one with words of like meaning."""
    classes = np.zeros(len(words.words), np.uint16)  # 0 leaves it to the word's ending.
    clusters = MiniBatchKMeans(_CLUSTERS, random_state=0, batch_size=4096, n_init=1)
    clusters.fit(words.vectors[np.minimum(words.lower, words.title)[words.has_vector] < 150_000])
    classes[words.has_vector] = ENDINGS + clusters.predict(words.vectors)
    own = (words.english < _OWN_CLASS) | (words.abroad < _OWN_CLASS_ABROAD)
    own &= (traits.person < 6) | (traits.capital < 3)
    own |= words.among(set(Path(__file__).with_name("cue_words.txt").read_text().split()))
    classes[own] = ENDINGS + _CLUSTERS + np.arange(own.sum())
    return classes


def build_lexicon(names: Names, rows: list[Row]) -> tuple[dict[str, np.ndarray], Traits]:
    """The lexicon's arrays, and the levels that each id of traits stands for."""
    words = _Vocabulary(names)
    traits = _traits(words)
    seen, named = _sightings(words.words, rows)
    traits.person[words.has_vector] = _personhood(words, traits, seen, named)
    terms = words.among(set(_TERMS.split()))
    traits.person[terms] = traits.ordinary[terms] = 1
    traits.first[terms] = traits.last[terms] = 0
    table = np.column_stack(traits)
    distinct, ids = np.unique(np.vstack([table[:1] * 0, table]), axis=0, return_inverse=True)
    profiles = Traits(*distinct.T)  # The first is that of an unknown word.
    possible = np.zeros((len(distinct), LETTERS), bool)
    possible[:, LOWER], possible[:, UPPER] = profiles.lower_case_names(), ~profiles.never_names()

    namelike = traits.lower_case_names()
    common = (words.english < 30_000) | (words.abroad < 2500)
    everyday = common & (traits.ordinary > 0) & (traits.capital <= 2)
    everyday |= (words.abroad < 300) & (traits.person < 7) | (words.english < 300)
    everyday |= (traits.abroad == 2) & common & (traits.ordinary_abroad == 1) & ~namelike
    seldom = (seen >= 12) & (named < 0.04 * seen) & (words.first > 2000)
    plain_title = (words.english < 20_000) & traits.never_names() | seldom

    plain_lower = (common | (words.english < 60_000)) & ~namelike & ~everyday
    places = (words.english < 12_000) & (traits.proper > 0) & (traits.person <= 3) & ~plain_title

    lower = np.array(words.words, dtype=object)
    title = np.array([word.title() for word in words.words], dtype=object)

    def joined(*chosen: np.ndarray) -> np.ndarray:
        return np.frombuffer(" ".join(np.concatenate(chosen)).encode(), np.uint8)

    listed = np.where(traits.first + traits.last > 0, 50_000, _UNRANKED)
    rank = np.minimum.reduce([words.lower, words.title, words.abroad * 4, listed])
    return {
        "plain": joined(lower[plain_lower], title[plain_title]),
        "everyday": joined(lower[everyday]),
        "places": joined(title[places]),
        "possible": possible,
        **_hash_table(words.words, rank, classes=_classes(words, traits), traits=ids[1:]),
    }, profiles


def _hash_table(words: list[str], rank: np.ndarray, **columns: np.ndarray) -> dict[str, np.ndarray]:
    """Common words go in first. A rare word whose slots are taken is left out."""
    spelling = Spelling(" ".join(words).encode())
    first, second = (slots.tolist() for slots in spelling.slots)
    holders = {0: -1}
    for word in np.argsort(rank, kind="stable")[:_MOST_WORDS].tolist():
        if holders.setdefault(first[word], word) != word:
            holders.setdefault(second[word], word)
    del holders[0]
    table = {}
    for name, column in {"fingerprints": spelling.fingerprints, **columns}.items():
        table[name] = np.zeros(SLOTS, np.uint16)
        table[name][list(holders)] = column[list(holders.values())]
    return table
