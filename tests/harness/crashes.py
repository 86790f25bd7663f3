"""The contract that every way in must keep: acknowledged means counted, once, and nothing leaks."""

import json
import re

from tests.harness.process import stored_bytes
from tests.harness.traffic import FAITHFUL, QUESTION, UNFAITHFUL, rag_trace, request

TRACES = 900
_PLANTED = re.compile(rb"@example\.com|4111 1111|202-555|raw-session")


def assert_survives_kills(sidecar, deliver):
    """`deliver(requests)` returns once the requests are acknowledged."""
    spans = [
        span
        for n in range(TRACES)
        for span in rag_trace(
            f"{QUESTION} I am customer{n}@example.com, +1 202-555-0143, card 4111 1111 1111 1111.",
            FAITHFUL if n % 10 else UNFAITHFUL,
            root={"session.id": f"raw-session-{n}"},
        )
    ]
    requests = [request(spans[start : start + 100]) for start in range(0, len(spans), 100)]
    deliver(requests[:10])  # the last trace of each part is cut in two
    sidecar.kill()
    sidecar.start()
    deliver(requests[8:20])
    sidecar.kill()
    sidecar.start()
    deliver(requests[18:])
    sidecar.settled(TRACES)
    deliver(requests[:3])
    deliver([request(rag_trace(answer=UNFAITHFUL))])
    status = sidecar.settled(TRACES + 1)

    assert (status["interactions"], status["spans"]) == (TRACES + 1, len(spans) + 3)
    assert status["late_spans"] == 0
    assert status["scores"]["faithfulness"] == {"pass": TRACES * 0.9, "fail": TRACES * 0.1 + 1}
    cases = sidecar.lines("golden", "export", "--all")
    assert sum(case["count"] for case in cases) == TRACES * 0.1 + 1
    shown = json.dumps(cases).encode() + sidecar.client.get("/metrics").content
    sidecar.kill()
    assert not _PLANTED.findall(shown + stored_bytes(sidecar.data.parent))
