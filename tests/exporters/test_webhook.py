import logging
import re
import time
from contextlib import ExitStack
from email.utils import formatdate

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from exporters import webhook as module
from exporters.drift.alert import Alert, Rate
from exporters.webhook import MAX_WAITING, Webhook, WebhookSettings, message
from tests.harness.process import wait_for
from tests.harness.receiver import receiving
from tests.harness.traffic import rag_trace

SECRET = "/services/T0/B0/hunter2"


def alert(name="a", **fields):
    usual = {"kind": "score_drop", "state": "firing", "page": True, "summary": "Tone fell."}
    return Alert(id=str(name), time=3600, began=1800, **usual | fields)


def ids(receiver):
    return [each["alert"]["id"] for each in receiver.taken()]


@pytest.fixture
def receiver():
    with receiving() as running:
        yield running


@pytest.fixture
def start(receiver, monkeypatch):
    monkeypatch.setattr(module, "_FIRST_PAUSE_SECONDS", 0.01)
    monkeypatch.setattr(module, "_CLOSING_SECONDS", 0.2)
    with ExitStack() as stack:

        def started(undelivered=(), **settings):
            webhook = Webhook(WebhookSettings(url=receiver.url + SECRET, **settings), undelivered)
            stack.callback(webhook.close)
            return webhook

        yield started


def drained(webhook):
    wait_for(lambda: not webhook.undelivered())


def test_posts_a_page_and_its_resolution(start, receiver):
    page = alert(slice={"route": "/a"}, after=Rate(0.3, 0.2, 0.4, 90), examples=["t1", "t2"])
    drained(start([page, page.resolved(7200)]))

    fired, resolved = receiver.taken()
    assert receiver.posts[0].path == SECRET
    assert fired["text"] == (
        "sidescore ALERT a: Tone fell.\nBegan: 1970-01-01 00:30 UTC\nExample traces: t1, t2"
    )
    assert msgspec.convert(fired["alert"], Alert) == page
    assert resolved["text"] == "sidescore alert a is closed. Recovered: Tone fell."


@pytest.mark.parametrize(("information", "posted"), [(True, ["news", "a"]), (False, ["a"])])
def test_information_is_posted_once_if_at_all(start, receiver, information, posted):
    news = alert("news", kind="digest", page=False)
    changes = [news, news.resolved(0), alert(), alert("part", page=False, part_of="a")]
    drained(start(changes, information=information))
    assert ids(receiver) == posted


def test_keeps_order_through_every_kind_of_failure(start, receiver):
    receiver.script = [(500, {}), (None, {}), (200, {}), (429, {}), (404, {}), (403, {})]
    webhook = start([alert(1), alert(2)])
    webhook.notify([alert(3)])
    drained(webhook)
    assert (ids(receiver), webhook.problem, webhook.dropped) == (["1", "2", "3"], None, 0)


@pytest.mark.parametrize("header", [lambda: "1", lambda: formatdate(time.time() + 3, usegmt=True)])
def test_waits_as_long_as_it_is_asked_to(start, receiver, header):
    receiver.script = [(429, {"Retry-After": header()})]
    drained(start([alert()]))
    assert receiver.posts[1].time - receiver.posts[0].time >= 1


@pytest.mark.parametrize("header", ["soon", "-5", "nan", "Mon, 99 Jan 99999 00:00:00 GMT"])
def test_retries_despite_a_senseless_retry_after(start, receiver, header):
    receiver.script = [(503, {"Retry-After": header})]
    drained(start([alert()]))
    assert ids(receiver) == ["a"]


def test_a_refused_message_does_not_hold_up_the_rest(start, receiver):
    receiver.script = [(400, {})]
    webhook = start([alert(1), alert(2)])
    drained(webhook)
    assert (ids(receiver), webhook.dropped) == (["2"], 1)


def test_a_redirect_is_not_followed(start, receiver):
    receiver.script = [(307, {"Location": f"{receiver.url}/elsewhere"})]
    drained(start([alert()]))
    assert [post.path for post in receiver.posts] == [SECRET, SECRET]


def test_a_restart_loses_nothing(start, receiver):
    receiver.status = 503
    first = start([alert(1), alert(2)])
    wait_for(lambda: first.problem)
    first.close()
    receiver.status = 200
    drained(start(first.undelivered()))
    assert set(ids(receiver)) == {"1", "2"}


def test_a_receiver_that_hangs_blocks_nobody_and_open_pages_outlast_a_flood(start, receiver):
    receiver.answering.clear()
    webhook = start([alert("open")])
    wait_for(lambda: receiver.posts)
    for number in range(MAX_WAITING):
        page = alert(number)
        webhook.notify([page, alert(f"news {number}", page=False), page.resolved(0)])
    webhook.close()

    waiting = webhook.undelivered()
    assert (len(waiting), webhook.dropped) == (MAX_WAITING, 2 * MAX_WAITING + 1)
    assert waiting[0].id == "open"
    assert waiting[-2:] == [page, page.resolved(0)]
    assert all(each.page for each in waiting)
    receiver.answering.set()
    wait_for(lambda: webhook.undelivered() == waiting[1:])
    time.sleep(0.2)
    assert ids(receiver) == ["open"], "the rest is for the next start"


@pytest.mark.parametrize(("status", "told"), [(404, "check webhook.url"), (None, "reached")])
def test_tells_a_problem_once_and_never_the_url(start, receiver, caplog, status, told):
    caplog.set_level(logging.DEBUG, module.__name__)
    receiver.status = status
    webhook = start([alert()])
    wait_for(lambda: len(receiver.posts) > 2)
    assert told in webhook.problem
    assert caplog.messages == [f"webhook: {webhook.problem}"]
    assert "hunter2" not in caplog.text + repr(WebhookSettings(url=receiver.url + SECRET))


@pytest.mark.parametrize("url", ["hunter2", "ftp://a/hunter2", "http:///hunter2", "http://a:99999"])
def test_a_bad_url_is_refused_without_being_shown(url):
    with pytest.raises(ValidationError, match="should be an http") as refused:
        WebhookSettings(url=url)
    assert "hunter2" not in str(refused.value)


def test_a_sidecar_that_is_killed_still_delivers_its_page(serve, receiver):
    receiver.status = 503
    sidecar = serve(webhook={"url": receiver.url + SECRET}, drift={"max_silence_seconds": 0.5})
    sidecar.send(rag_trace())
    wait_for(lambda: "sidescore_webhook_waiting_alerts 1.0" in sidecar.client.get("/metrics").text)
    wait_for(lambda: "status 503" in sidecar.client.get("/").text)
    shown = sidecar.client.get("/").text + sidecar.client.get("/api/status").text
    sidecar.kill()
    receiver.status = 200
    sidecar.start()

    (posted,) = wait_for(receiver.taken)
    assert (posted["alert"]["kind"], posted["alert"]["state"]) == ("traces_stopped", "firing")
    assert "hunter2" not in shown + sidecar.log.read_text()


MARKUP = ["<!channel>", "<@U1>", "<http://a|b>", "@here", "[a](b)", "&lt;", ":x:", "x" * 2000]


@given(st.lists(st.sampled_from(MARKUP) | st.text("<>&@[]()a \n")).map("".join), st.booleans())
def test_users_text_stays_text(summary, page):
    posted = message(alert(summary=summary, page=page))
    (block,) = posted["blocks"]
    assert not re.search(r"[<>]|@(?!\u200b)|\]\(|&(?!amp;|lt;|gt;)", posted["text"])
    assert (block["text"]["type"], posted["mrkdwn"]) == ("plain_text", False)
    assert summary[:2900] in block["text"]["text"]
    assert len(block["text"]["text"]) <= 3000
