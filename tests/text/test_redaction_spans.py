"""Properties of clause spans and of masking them. No database."""

from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st
from text_strategies import any_text

from graphmem.text.clauses import extract_value_terms, find_repeating_clauses, find_value_clauses, split_clauses
from graphmem.text.redaction import (
    MASK,
    Reader,
    Redaction,
    apply_redactions,
    decode_redactions,
    encode_redactions,
    is_fully_redacted,
)
from graphmem.text.sentences import Span

MARKERS = [f"zq{letter}vx" for letter in "bcfghj"]
TEMPLATES = ["I like {}", "We saw the {} yesterday", "My İstanbul straße is {}", "我喜歡{}", "我们去了{}🎉"]
SEPARATORS = [". ", "! ", "\n", "\r\n\r\n", "。", "，", "; ", ", but "]


@st.composite
def draw_marked_text(draw):
    """Return a text with one marker in each clause, and its markers."""
    markers = MARKERS[: draw(st.integers(1, len(MARKERS)))]
    clauses = [draw(st.sampled_from(TEMPLATES)).format(marker) for marker in markers]
    return "".join(clause + draw(st.sampled_from(SEPARATORS)) for clause in clauses), markers


@st.composite
def draw_text_and_spans(draw):
    text = draw(any_text.filter(bool))
    offsets = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True)
    return text, draw(st.lists(offsets.map(lambda pair: Span(*sorted(pair))), min_size=1, max_size=5))


def mask_spans(text, spans, agents=(), reader="coach"):
    redactions = [Redaction(f"cause-{index}", (span,), agents) for index, span in enumerate(spans)]
    return apply_redactions(text, encode_redactions(redactions), reader)


def remove_whitespace(text):
    return "".join(text.split())


@given(any_text | draw_marked_text().map(lambda pair: pair[0]))
def test_clauses_partition_the_text_except_whitespace(text):
    spans = split_clauses(text)
    clauses = [span.get_text(text) for span in spans]

    assert all(earlier.end <= later.start for earlier, later in pairwise(spans))
    assert all(clause and clause == clause.strip() for clause in clauses)
    assert remove_whitespace("".join(clauses)) == remove_whitespace(text)


@given(draw_marked_text(), st.sets(st.sampled_from(MARKERS)))
def test_redacting_values_hides_them_and_keeps_the_other_clauses(marked_text, values):
    text, markers = marked_text
    masked_text = mask_spans(text, [span for value in values for span in find_value_clauses(text, value)])

    assert [marker for marker in markers if marker in masked_text] == sorted(set(markers) - values)
    assert is_fully_redacted(masked_text) == (set(markers) <= values)


@given(draw_marked_text(), st.sampled_from(MARKERS))
def test_one_rare_word_of_a_value_is_a_repetition(marked_text, marker):
    text, markers = marked_text
    spans = find_repeating_clauses(text, extract_value_terms(f"{marker.upper()} clinic"))

    assert [marker in span.get_text(text) for span in spans] == ([True] if marker in markers else [])


@given(draw_text_and_spans())
def test_mask_keeps_exactly_the_characters_outside_the_spans(text_and_spans):
    text, spans = text_and_spans
    kept_text = "".join(
        char for index, char in enumerate(text) if not any(start <= index < end for start, end in spans)
    )
    masked_text = mask_spans(text, spans)

    expected = "" if is_fully_redacted(masked_text) else remove_whitespace(kept_text)
    assert remove_whitespace(masked_text.replace(MASK, "")) == expected
    assert masked_text.count("\n") == text.count("\n")


@given(draw_text_and_spans(), st.data())
def test_mask_does_not_depend_on_order_or_duplicates(text_and_spans, data):
    text, spans = text_and_spans
    assert mask_spans(text, data.draw(st.permutations(spans + spans))) == mask_spans(text, spans)


@given(draw_text_and_spans())
def test_redaction_for_one_agent_applies_only_to_that_agent(text_and_spans):
    text, spans = text_and_spans
    masked_text = mask_spans(text, spans)

    assert mask_spans(text, spans, ("coach",), "coach") == masked_text
    assert mask_spans(text, spans, ("coach",), Reader.ALL_AGENTS) == masked_text
    assert mask_spans(text, spans, ("coach",), "shop") == text
    assert mask_spans(text, spans, ("coach",), Reader.INDEX) == text


@given(draw_text_and_spans(), st.frozensets(st.sampled_from(MARKERS)), st.booleans())
def test_redactions_survive_encoding(text_and_spans, terms, hides_reply):
    redactions = [Redaction("cause", tuple(text_and_spans[1]), ("coach",), terms, terms, hides_reply)]
    assert decode_redactions(encode_redactions(redactions)) == redactions
