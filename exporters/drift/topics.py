# mypy: no-warn-return-any
"""Topics in the inputs, found by clustering hashed words. No text is kept."""

import re
import zlib
from collections import deque
from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np
from msgspec import Struct, field

from exporters.drift.alert import EXAMPLES
from exporters.drift.state import Array
from sampler.interaction import Interaction

TOPIC, OTHER = "topic", "other"

_BUCKETS = 2048
_CHARACTERS = 500
_PLACEHOLDER = re.compile(r"\[[A-Z_]+(?:_[0-9a-f]+)?\]")
# Scripts without spaces go by pairs of characters, and other words by their first five letters.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_TERM = re.compile(rf"(?=([{_UNSPACED}]{{2}}))|([^\W\d{_UNSPACED}]{{3,5}})[^\W{_UNSPACED}]*")
_SIMILAR = 0.25
_POOL, _SEARCH_EVERY = 400, 200
_LEAST_SESSIONS = 12
_MEMORY = 20_000
"""In inputs."""


class _Topic(Struct):
    name: str
    centre: Array
    """Fixed when the topic is found, so that its slice keeps its meaning."""
    found: int
    share: float
    examples: list[str] = []


class Topics(Struct, dict=True):
    topics: list[_Topic] = []
    frequency: Array = field(default_factory=lambda: np.zeros(_BUCKETS, np.float32))
    """The share of inputs that have each hashed word."""
    inputs: int = 0
    named: int = 0
    unplaced: int = 0

    @cached_property
    def _pool(self) -> deque[tuple[list[int], int, int]]:
        """The words, session and number of the latest inputs that fit no topic. Never saved."""
        return deque(maxlen=_POOL)

    @cached_property
    def _centres(self) -> Array:
        return np.array([t.centre for t in self.topics], np.float32).reshape(-1, _BUCKETS).T.copy()

    def examples(self) -> dict[str, list[str]]:
        return {topic.name: list(topic.examples) for topic in self.topics}

    def label(self, interactions: Sequence[Interaction], most: int) -> bool:
        """Return whether the topics have changed."""
        asked = [each for each in interactions if each.input and TOPIC not in each.slices]
        changed = False
        for start in range(0, len(asked), _SEARCH_EVERY):
            self._place(asked[start : start + _SEARCH_EVERY])
            if self.unplaced >= _SEARCH_EVERY:
                self.unplaced = 0
                changed |= self._search(most)
        return changed

    def _place(self, interactions: list[Interaction]) -> None:
        inputs = [_words(each.input or "") for each in interactions]
        words = np.fromiter(chain.from_iterable(inputs), np.intp)
        self.inputs += len(inputs)
        pull = len(inputs) / min(self.inputs, _MEMORY)
        counts = np.bincount(words, minlength=_BUCKETS)
        self.frequency += pull * (counts / len(inputs) - self.frequency)
        for topic in self.topics:
            topic.share *= 1 - len(inputs) / _MEMORY

        weights, sizes = self._weights(words), list(map(len, inputs))
        starts = np.cumsum(sizes) - sizes
        similarity = np.add.reduceat(self._centres[words] * weights[:, None], starts)
        similarity /= np.sqrt(np.add.reduceat(weights**2, starts))[:, None]
        # The oldest topics choose first, so that a new one takes nothing from them.
        rank = np.where(
            similarity >= _SIMILAR, similarity - [t.found for t in self.topics], -np.inf
        )
        best = np.hstack([np.full((len(inputs), 1), -np.inf), rank]).argmax(1) - 1
        for interaction, own, place in zip(interactions, inputs, best.tolist(), strict=True):
            name = OTHER
            if place < 0:
                session = hash(interaction.session_id or interaction.trace_id)
                self._pool.append((own, session, self.inputs - len(inputs)))
                self.unplaced += 1
            else:
                topic = self.topics[place]
                name, topic.share = topic.name, topic.share + 1 / _MEMORY
                topic.examples = [interaction.trace_id, *topic.examples[: EXAMPLES - 1]]
            interaction.slices = interaction.slices | {TOPIC: name}

    def _weights(self, words: Array | slice) -> Array:
        """Common words say little, and a word too rare to recur says no more than a rare one."""
        return -np.log(self.frequency[words] * 0.9 + 0.01)

    def _search(self, most: int) -> bool:
        """Make a topic of each crowd among the inputs that fit none."""
        pool = list(self._pool)
        vectors = np.zeros((len(pool), _BUCKETS), np.float32)
        for row, (words, _, _) in zip(vectors, pool, strict=True):
            row[words] = 1
        vectors *= self._weights(slice(None))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        shared = vectors[:, (vectors > 0).sum(0) >= 3]
        near = shared @ shared.T >= _SIMILAR
        left = np.ones(len(pool), bool)
        for _ in range(most):
            centre, members = _settle(vectors, near[((near & left).sum(1) * left).argmax()], left)
            sessions = {pool[member][1] for member in np.flatnonzero(members).tolist()}
            share = float(members.sum() / (self.inputs - pool[0][2]))
            if len(sessions) < _LEAST_SESSIONS or not self._make_room(share, most):
                break
            self.named += 1
            self.topics.append(_Topic(f"t{self.named}", centre, self.inputs, share))
            left &= ~members
        self._pool.clear()
        self._pool.extend(entry for entry, stays in zip(pool, left, strict=True) if stays)
        vars(self).pop("_centres", None)
        return not left.all()

    def _make_room(self, share: float, most: int) -> bool:
        if len(self.topics) < most:
            return True
        least = min(self.topics, key=lambda topic: topic.share)
        if least.share < share / 2:
            self.topics = [topic for topic in self.topics if topic is not least]
        return least.share < share / 2


def _settle(vectors: Array, members: Array, left: Array) -> tuple[Array, Array]:
    """Move to the middle of a crowd. A word that few of it use is left out."""
    for _ in range(3):
        crowd = vectors[members & left]
        centre = crowd.sum(0) * ((crowd > 0).sum(0) >= 3)
        centre /= np.linalg.norm(centre) + 1e-9
        members = (vectors @ centre >= _SIMILAR) & left
    return centre, members


def _words(text: str) -> list[int]:
    terms = _TERM.findall(_PLACEHOLDER.sub(" ", text[:_CHARACTERS]).lower())
    return list({zlib.crc32((pair or word).encode()) % _BUCKETS for pair, word in terms}) or [0]
