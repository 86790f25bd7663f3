"""The budget's days, and how long opinions are kept."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from exporters.judging.books import DAY, Books
from exporters.store.settings import StoreSettings
from sampler.interaction import Interaction
from scorers.judges.exhibit import Exhibit
from scorers.judges.question import Opinion
from scorers.judges.settings import JudgeSettings

LIMITS = JudgeSettings(url="http://127.0.0.1/v1", model="m", max_calls_per_day=10)
ABOUT = Exhibit(Interaction("t1", 0, session_id="s1", user_id="u1"))
SAID = Opinion([1], ["a telling quotation"])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "books"


def test_connections_share_one_budget_which_is_new_each_day(path):
    now = [5.0]
    every = [Books(path, StoreSettings(), lambda: now[0]) for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        days = list(pool.map(lambda books: books.reserve("j", LIMITS, 0), every * 5))
    assert days.count(0) == 10
    now[0] += DAY
    assert every[0].reserve("j", LIMITS, 4) == 1
    assert every[0].reserve("j", LIMITS, 2) is None
    every[0].settle("j", 1, 0, -3)
    assert every[0].spending()["j"].calls_left == 4


@pytest.mark.parametrize("who", [("trace_id", "t1"), ("session_id", "s1"), ("user_id", "u1")])
def test_forgetting_erases_even_what_arrives_afterwards(path, who):
    books = Books(path, StoreSettings())
    books.remember(b"before", SAID, ABOUT)
    under_way = Exhibit(ABOUT.interaction)
    under_way.erased.set()
    assert b"telling" in path.read_bytes()
    books.forget(*who)
    books.remember(b"after", SAID, under_way)
    assert b"telling" not in path.read_bytes()


def test_opinions_expire_with_the_text_but_steps_stay(path):
    now = [0.0]
    books = Books(path, StoreSettings(text_days=1), lambda: now[0])
    books.remember(b"verdict", SAID, ABOUT)
    books.remember(b"steps", Opinion([], ["Read it."]), None)
    books.expire()
    assert books.recall(b"verdict") == SAID
    now[0] += 2 * DAY
    books.expire()
    assert books.recall(b"steps")
    assert b"telling" not in path.read_bytes()


def test_only_numbers_are_kept_where_text_is_not(path):
    books = Books(path, StoreSettings(keep_text=False))
    books.remember(b"verdict", SAID, ABOUT)
    books.remember(b"sample", Opinion([], SAID.notes), ABOUT)
    assert (books.recall(b"verdict"), books.recall(b"sample")) == (Opinion([1], [""]), None)
