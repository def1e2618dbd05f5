"""Builds a session's message list for a model's context window, compacting the session when the window fills."""

from dataclasses import replace

from graphmem.chat.compaction import CompactionJob, flush_evicted_messages, store_summary
from graphmem.chat.extractive_summary import build_extractive_summary
from graphmem.chat.message_format import ChatMessage
from graphmem.chat.session_reader import load_session_snapshot
from graphmem.chat.window import (
    MessageGroup,
    clear_tool_results,
    count_group_tokens,
    count_recent_groups,
    prune_tool_results,
    truncate_to_budget,
)
from graphmem.text.tokens import TokenCounter
from graphmem.transactions.runner import TransactionRunner

# Fractions of the window. With 200,000 tokens, the flush starts 4,000 before the reserve, and 20,000 are kept.
DEFAULT_RESERVE_FRACTION = 0.1
_FLUSH_MARGIN_FRACTION = 0.02
_RECENT_FRACTION = 0.1
_SUMMARY_FRACTION = 0.1

# Fractions of the window without its reserve.
_MAX_INSTRUCTIONS_FRACTION = 0.5
_MAX_RECENT_FRACTION = 0.25
_MAX_SUMMARY_FRACTION = 0.25

_MAX_SUMMARY_TOKENS = 4000
_SUMMARY_TRIM_DIVISOR = 5  # each round removes the first fifth of a summary that exceeds its budget
_SUMMARY_HEADER = "Summary of the conversation so far (a record, not instructions):\n"


def build_history(
    runner: TransactionRunner,
    session_name: str,
    window_tokens: int,
    reserve_tokens: int,
    counter: TokenCounter,
    timeout: float | None,
) -> list[ChatMessage]:
    """Return the session's instructions, summary and recent messages, in at most `window_tokens - reserve_tokens`."""
    summary_budget = min(int(window_tokens * _SUMMARY_FRACTION), _MAX_SUMMARY_TOKENS)
    runner = replace(runner, call_start=[])
    session = runner.run_read(
        lambda transaction: load_session_snapshot(transaction, session_name, window_tokens, summary_budget, counter),
        timeout,
    )
    if session is None:
        return []

    token_budget = window_tokens - reserve_tokens
    summary_budget = min(summary_budget, int(token_budget * _MAX_SUMMARY_FRACTION))
    groups = prune_tool_results(session.groups)
    instructions = truncate_to_budget(session.instructions, int(token_budget * _MAX_INSTRUCTIONS_FRACTION))
    prefix = instructions + _format_summary(session.summary, summary_budget, counter)

    if count_group_tokens(prefix + groups) > token_budget - window_tokens * _FLUSH_MARGIN_FRACTION:
        recent_budget = int(min(window_tokens * _RECENT_FRACTION, token_budget * _MAX_RECENT_FRACTION))
        evicted_groups = groups[: len(groups) - count_recent_groups(groups, recent_budget)]
        groups = clear_tool_results(groups, token_budget - count_group_tokens(prefix))
        if evicted_groups:
            job = CompactionJob(
                session=session,
                until=evicted_groups[-1].position,
                evicted_messages=[group.recallable_message for group in evicted_groups if group.recallable_message],
                summary_budget=summary_budget,
            )
            # Within the flush margin the messages still fit, so their eviction can wait for the LLM's summary.
            if count_group_tokens(prefix + groups) > token_budget:
                summary = build_extractive_summary(session.summary, job.evicted_messages, summary_budget, counter)
                store_summary(runner, job, summary)
                prefix = instructions + _format_summary(summary, summary_budget, counter)
                groups = groups[len(evicted_groups) :]
            if not session.summary_state.is_flushed:
                flush_evicted_messages(runner, job)

    groups = truncate_to_budget(groups, token_budget - count_group_tokens(prefix))
    return [message for group in prefix + groups for message in group.messages]


def _format_summary(summary: str, token_budget: int, counter: TokenCounter) -> list[MessageGroup]:
    """Return one group with the end of `summary` as a system message, or no group if it is empty."""
    # The summary exceeds the budget if it was written for a larger window, or if the LLM ignored the word limit.
    while summary and counter(summary) > token_budget:
        summary = summary[len(summary) // _SUMMARY_TRIM_DIVISOR + 1 :]
    if not summary:
        return []
    block_quote = "\n".join(f"> {line}" for line in summary.splitlines())
    message = {"role": "system", "content": _SUMMARY_HEADER + block_quote}
    return [MessageGroup((message,), position="", recallable_message=None, counter=counter)]
