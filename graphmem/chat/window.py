"""Fits a conversation into a token budget. Pure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

from graphmem.chat.message_format import (
    ChatMessage,
    ToolCallId,
    count_message_tokens,
    format_for_agent,
    get_answered_call_ids,
    get_call_ids,
    transform_text,
)
from graphmem.errors import InputError
from graphmem.graph.messages.inputs import extract_text
from graphmem.records import Message
from graphmem.text.tokens import TokenCounter

_PROTECTED_ASSISTANT_TURNS = 3  # the tool results of this many last turns are neither pruned nor cleared
_MAX_UNPRUNED_CHARS = 4000
_PRUNED_END_CHARS = 1500  # kept at each end
_CLEARED_RESULT = "[This old tool result was cleared.]"

_MAX_CHARS_PER_TOKEN = 16  # a generous bound, which saves truncation rounds on a very long text
_MIN_TRUNCATED_CHARS = 100
_TRUNCATION_FACTOR = 0.75
_OMISSION_MARKER_CHARS = 40  # the approximate length of the marker that `_omit_middle` inserts


class TimelineMessage(NamedTuple):
    message: Message
    position: str
    quotable: Message | None  # what a summary may quote of it


@dataclass(frozen=True)
class MessageGroup:
    """A message followed by the results of its tool calls. A group is kept or evicted as a whole."""

    messages: tuple[ChatMessage, ...]
    position: str  # of its last message that precedes the next group
    recallable_message: Message | None  # the first message's record, if a summary may quote it
    counter: TokenCounter

    @property
    def role(self) -> str:
        return str(self.messages[0]["role"])

    @cached_property
    def token_count(self) -> int:
        return sum(count_message_tokens(message, self.counter) for message in self.messages)


def count_group_tokens(groups: Sequence[MessageGroup]) -> int:
    return sum(group.token_count for group in groups)


def group_messages(agent: str, timeline: Sequence[TimelineMessage], counter: TokenCounter) -> list[MessageGroup]:
    """Format the messages for `agent`, and group each tool result with its call. A result with no call is omitted."""
    groups: list[MessageGroup] = []
    group_indexes_by_call_id: dict[ToolCallId, int] = {}
    for message, position, quotable in timeline:
        chat_message = format_for_agent(agent, message)
        if chat_message is None:
            continue
        answered_call_ids = get_answered_call_ids(chat_message)
        if not answered_call_ids:
            group_indexes_by_call_id |= dict.fromkeys(get_call_ids(chat_message), len(groups))
            groups.append(MessageGroup((chat_message,), position, quotable, counter))
        elif (index := group_indexes_by_call_id.get(answered_call_ids[0])) is not None:
            group = groups[index]
            group_position = position if index == len(groups) - 1 else group.position
            groups[index] = replace(group, messages=(*group.messages, chat_message), position=group_position)
    # A chat API rejects a call with no result. The last group is exempt, because the caller is about to answer it.
    earlier_groups = [_remove_unanswered_calls(group) for group in groups[:-1]]
    return [group for group in earlier_groups if group] + groups[-1:]


def prune_tool_results(groups: Sequence[MessageGroup]) -> list[MessageGroup]:
    """Omit the middle of each long tool result that precedes the protected assistant turns."""
    old_count = _count_old_groups(groups)
    prune_text = partial(_omit_middle, max_chars=_MAX_UNPRUNED_CHARS, end_chars=_PRUNED_END_CHARS)
    return [*(_transform_tool_results(group, prune_text) for group in groups[:old_count]), *groups[old_count:]]


def clear_tool_results(groups: Sequence[MessageGroup], token_budget: int) -> list[MessageGroup]:
    """Clear the tool results that precede the protected assistant turns, oldest first, until `groups` fit."""
    new_groups = list(groups)
    excess_tokens = count_group_tokens(groups) - token_budget
    for index in range(_count_old_groups(groups)):
        if excess_tokens <= 0:
            break
        new_groups[index] = _transform_tool_results(groups[index], _clear_text)
        excess_tokens -= groups[index].token_count - new_groups[index].token_count
    return new_groups


def count_recent_groups(groups: Sequence[MessageGroup], token_budget: int) -> int:
    """Return how many last groups to keep: those that fit `token_budget`, and at least those of the last user turn."""
    fitting_count = token_count = 0
    for group in reversed(groups):
        token_count += group.token_count
        if token_count > token_budget:
            break
        fitting_count += 1
    last_turn_count = next((count for count, group in enumerate(reversed(groups), 1) if group.role == "user"), 1)
    return min(max(fitting_count, last_turn_count), len(groups))


def truncate_to_budget(groups: Sequence[MessageGroup], token_budget: int) -> list[MessageGroup]:
    """Make `groups` fit as a last resort: omit the middle of the longest texts, and then drop the oldest groups."""
    text_lengths = (len(extract_text(message["content"])) for group in groups for message in group.messages)
    max_chars = min(max(text_lengths, default=0), token_budget * _MAX_CHARS_PER_TOKEN)
    new_groups = list(groups)
    while count_group_tokens(new_groups) > token_budget and max_chars > _MIN_TRUNCATED_CHARS:
        max_chars = int(max_chars * _TRUNCATION_FACTOR)
        new_groups = [_truncate_texts(group, max_chars) for group in groups]
    while (token_count := count_group_tokens(new_groups)) > token_budget:
        if len(new_groups) == 1:
            raise InputError(
                f"The window is too small for even the last turn, which has {token_count} tokens after truncation; "
                f"{token_budget} are available. Increase window or decrease reserve."
            )
        keeps_user_message = len(new_groups) > 2 and new_groups[0].role == "user"
        del new_groups[1 if keeps_user_message else 0]
    return new_groups


def _remove_unanswered_calls(group: MessageGroup) -> MessageGroup | None:
    """Return `group` if each of its calls has a result; otherwise only its first message's text, or None if empty."""
    first_message, *results = group.messages
    answered_call_ids = {call_id for result in results for call_id in get_answered_call_ids(result)}
    if answered_call_ids.issuperset(get_call_ids(first_message)):
        return group
    text = extract_text(first_message["content"])
    return replace(group, messages=({"role": group.role, "content": text},)) if text else None


def _count_old_groups(groups: Sequence[MessageGroup]) -> int:
    """Return the number of groups that precede the protected assistant turns."""
    assistant_indexes = [index for index, group in enumerate(groups) if group.role == "assistant"]
    if len(assistant_indexes) < _PROTECTED_ASSISTANT_TURNS:
        return 0
    return assistant_indexes[-_PROTECTED_ASSISTANT_TURNS]


def _transform_tool_results(group: MessageGroup, transform: Callable[[str], str]) -> MessageGroup:
    first_message, *results = group.messages
    if not results:
        return group  # which keeps its cached `token_count`
    return replace(group, messages=(first_message, *(transform_text(result, transform) for result in results)))


def _truncate_texts(group: MessageGroup, max_chars: int) -> MessageGroup:
    """Reduce each text to `max_chars` characters and the omission marker, unless that would not shorten it."""
    truncate_text = partial(_omit_middle, max_chars=max_chars + _OMISSION_MARKER_CHARS, end_chars=max_chars // 2)
    return replace(group, messages=tuple(transform_text(message, truncate_text) for message in group.messages))


def _clear_text(text: str) -> str:
    return _CLEARED_RESULT if len(text) > len(_CLEARED_RESULT) else text


def _omit_middle(text: str, max_chars: int, end_chars: int) -> str:
    """Keep only the first and the last `end_chars` characters of a text that is longer than `max_chars`."""
    if len(text) <= max_chars:
        return text
    return f"{text[:end_chars]}\n[… {len(text) - 2 * end_chars:,} characters left out …]\n{text[-end_chars:]}"
