"""An Interaction's text: what was asked, what the model had to go on, and what it said."""

from typing import Any, cast

from sampler.assembly.calls import Reported
from sampler.assembly.pasted import split_instructions, split_question
from sampler.assembly.tools import tool_calls
from sampler.assembly.trace import Trace
from sampler.interaction import Document, Gap, Interaction, Message
from sampler.step import Content, Kind

_NOTHING = Content()
_MAX_TOOL_CALLS = 500


def add_conversation(interaction: Interaction, trace: Trace, calls: list[Reported]) -> None:
    root = (trace.root and trace.root.content) or _NOTHING
    calls = _up_to_the_answer(calls, root.answer)
    answering, interaction.finish_reason = calls[-1][0], calls[-1][1].finish_reason
    content = answering.content or _NOTHING
    earlier = [step.content for step, _ in calls if step.content]
    # Some APIs keep the conversation themselves, so the question may be in an earlier call.
    prompts = (each.prompt for each in reversed(earlier))
    prompt = next((p for p in prompts if any(m.role == "user" for m in p)), content.prompt)
    asked_at = max((i for i, m in enumerate(prompt) if m.role == "user"), default=-1)
    interaction.input = prompt[asked_at].text if asked_at >= 0 else root.question
    interaction.history = [m for m in prompt[: max(asked_at, 0)] if m.role != "system"]
    interaction.instructions = "\n\n".join(m.text for m in prompt if m.role == "system") or None

    sources = [s.content for s in sorted(trace.steps.values(), key=lambda s: s.end) if s.content]
    _add_documents(interaction, sources, root.question, _retrieval_ran(trace))
    executed = [each.tool for each in sources if each.tool]
    messages = [message for each in earlier for message in _this_turn(each)]
    interaction.tools = tool_calls(executed[:_MAX_TOOL_CALLS], messages[-_MAX_TOOL_CALLS * 4 :])
    interaction.found_nothing &= not interaction.context

    reply = content.reply
    # An empty reply is an answer, unless the call failed or asked for a tool.
    meant_none = answering.error is not None or interaction.finish_reason == "tool_calls"
    if reply and (reply.text or not (reply.tool_calls or meant_none)):
        said, interaction.output = content, reply.text
    else:
        said, interaction.output = root, root.answer
    if interaction.output is None:
        interaction.gap = _why_no_answer(interaction, content)
    relayed = (each.finish_reason for each in reversed(sources) if each.finish_reason)
    interaction.finish_reason = interaction.finish_reason or next(relayed, None)
    for each in (*(e for e in earlier if e.reply and e.reply.tool_calls), said):
        interaction.faults |= each.faults
    cut = content.cut.union(*(each.cut for each in sources if not each.prompt and not each.reply))
    interaction.cut = cast(Any, tuple(sorted(cut)))


def _up_to_the_answer(calls: list[Reported], returned: str | None) -> list[Reported]:
    """The last call answers, unless the app returned an earlier one's reply."""
    for index in reversed(range(len(calls))):
        content = calls[index][0].content
        if returned and content and content.reply and content.reply.text == returned:
            return calls[: index + 1]
    return calls


def _why_no_answer(interaction: Interaction, content: Content) -> Gap:
    if interaction.error:
        return Gap.FAILED
    if interaction.input is None and content.reply is None:
        return Gap.NO_TEXT
    return Gap.CUT if "output" in content.cut else Gap.NO_ANSWER


def _retrieval_ran(trace: Trace) -> bool:
    return any(step.kind is Kind.RETRIEVAL for step in trace.steps.values())


def _this_turn(content: Content) -> list[Message]:
    """The messages since the user last spoke."""
    asked_at = max((i for i, m in enumerate(content.prompt) if m.role == "user"), default=-1)
    messages = [*content.prompt[asked_at + 1 :], content.reply]
    return [message for message in messages if message and message.tool_calls]


def _add_documents(
    interaction: Interaction, sources: list[Content], question: str | None, retrieval_ran: bool
) -> None:
    recorded = [each.documents for each in sources if each.documents is not None]
    documents = {document.text: document for each in recorded for document in each}
    interaction.found_nothing = bool(recorded)
    unrecorded = retrieval_ran and not recorded
    pasted: list[str] = []
    if interaction.instructions:
        rest, pasted = split_instructions(interaction.instructions, retrieved=unrecorded)
        interaction.instructions = rest or None
    if interaction.input:
        rest, found = split_question(interaction.input, retrieved=unrecorded)
        if found:
            pasted += found
            is_within = question and question in rest
            interaction.input = question if is_within else rest or interaction.input
    known = "\n".join(documents)
    for text in pasted:
        if text not in known and not _repeats(text, documents):
            documents.setdefault(text, Document(text))
    # A prompt variable holds the retriever's documents again, joined.
    separate = [d for text, d in documents.items() if not _repeats(text, documents)]
    interaction.documents = separate if len(documents) < 200 else list(documents.values())


def _repeats(text: str, documents: dict[str, Document]) -> bool:
    """Whether a text is little more than other documents, labelled or joined."""
    if len(documents) >= 200:
        return False
    inside = [len(other) for other in documents if len(other) < len(text) and other in text]
    return bool(inside) and len(text) - sum(inside) <= 12 * len(inside)
