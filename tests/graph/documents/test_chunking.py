import csv

from hypothesis import given
from hypothesis import strategies as st

from graphmem.graph.documents.chunking import split_into_chunks
from graphmem.text.summary import SUMMARY_TOKENS, extract_keywords, extract_summary
from graphmem.text.tokens import count_tokens

TEXT_FRAGMENTS = [
    "# Top\n",
    "## Sub\n",
    "\n",
    "\n\n",
    "A sentence about tea. ",
    "貓在睡覺。",
    "| a | b |\n",
    "|---|---|\n",
    "```\n",
    'x,"y\nz"\n',
    "1;2\n",
    "---\n",
    "word " * 90,
    "- item\n",
    '"',
    "title: x\n",
    "===\n",
    "\x0c",
    "\0",
]
DOCUMENT_TEXTS = st.lists(st.sampled_from(TEXT_FRAGMENTS), min_size=1, max_size=25).map("".join).filter(str.strip)


@given(DOCUMENT_TEXTS, st.sampled_from(["text", "markdown", "csv"]))
def test_chunks_are_verbatim_and_ordered_and_contain_every_word(text, format):
    chunks = split_into_chunks(text, format, "Title")

    lines, previous_end = text.split("\n"), 0
    for chunk in chunks:
        assert chunk.start >= previous_end
        assert text[chunk.start :].startswith(chunk.text)
        assert chunk.text.strip() in "\n".join(lines[chunk.first_line - 1 : chunk.last_line])
        previous_end = chunk.start + len(chunk.text)
    chunked_text = " ".join(f"{chunk.heading} {chunk.header} {chunk.text}" for chunk in chunks)
    assert all(word in chunked_text for word in text.split() if word.isalnum())


def test_chunk_heading_ignores_code_blocks_and_front_matter():
    text = "---\ntags: a\n---\n# One\n\n```\n# comment\n```\n\n## Two\nBody.\n# Three\nEnd."

    chunks = split_into_chunks(text, "markdown", "T")

    assert [chunk.heading for chunk in chunks] == ["T", "T › One", "T › One › Two", "T › Three"]


def test_csv_cell_longer_than_the_process_field_size_limit_is_chunked():
    row = "tea," + "word " * 30_000 + "\n"
    assert csv.field_size_limit() < len(row)

    chunks = split_into_chunks(f"item,notes\n{row}", "csv", "T")

    assert "".join(chunk.text for chunk in chunks) == row
    assert {chunk.header for chunk in chunks} == {"item,notes"}


@given(DOCUMENT_TEXTS)
def test_summary_is_short_and_summary_and_keywords_are_extractive(text):
    summary, keywords = extract_summary(text), extract_keywords(text)

    assert count_tokens(summary) <= SUMMARY_TOKENS + 15
    assert all(word in text for word in [*summary.split(), *keywords])
