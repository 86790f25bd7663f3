from pathlib import Path

import pytest

OUTCOMES = {"+": "pass", "-": "fail", "~": "skipped"}


def cases():
    state = {}
    for line in (Path(__file__).parent / "plain_cases.txt").read_text().splitlines():
        mark, text = line[:1], line[2:].replace("\\n", "\n")
        if mark in OUTCOMES:
            context = [state["="]] if state["="] else []
            case = state["@"], state["?"], context, text, OUTCOMES[mark]
            yield pytest.param(*case, id=f"{state['@']} {line[:60]}")
        else:
            state[mark] = text


@pytest.mark.parametrize(("scorer", "question", "context", "answer", "outcome"), list(cases()))
def test_plain_case(panel, exchange, scorer, question, context, answer, outcome):
    score = panel.score(exchange(answer, context, question))[scorer]
    assert score.outcome == outcome, (score.value, score.reason)
