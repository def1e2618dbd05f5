"""The parsers and renderers, with no store."""

import re
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from workspace_helpers import remove_comments, remove_lines, wrap_lines

from graphmem.records import Event, Fact
from graphmem.store.ids import compute_digest
from graphmem.workspace import facts_renderer, log_renderer
from graphmem.workspace.blocks import MarkdownFile
from graphmem.workspace.daily_log import DailyLog, Status, format_entry
from graphmem.workspace.fact_edits import find_fact_edits
from graphmem.workspace.fact_lines import FactSnapshot, format_fact
from graphmem.workspace.facts_file import FactsFile
from graphmem.workspace.history import FileHistory
from graphmem.workspace.notes import extract_notes

TIME = datetime(2026, 6, 1, 10, tzinfo=UTC)
STATEMENTS = [
    ("Ada", "lives in", "Taipei"),
    ("Ada", "prefers", 'short answers, with no "bullet points" and never any emoji'),
    ("Ada", "住在", "台北市大安區的一間小公寓"),
    ("Bo", "lives in", "Taipei"),
    ("Bo", "says", "ok~~thanks~~"),
    ("Bo", "meets at 9:30", "the *early* crew_leader & co"),
]
FORMATTERS = {
    "wrapped": wrap_lines,
    "wrapped_without_indentation": lambda text: wrap_lines(text, 40, indentation=""),
    "wrapped_between_chinese_characters": lambda text: text.replace("大安", "大\n  安"),
    "other_bullets": lambda text: re.sub("(?m)^- ", "*   ", text),
    "no_break_spaces": lambda text: re.sub("(?<!^#) ", "\xa0", text),
    "numbered": lambda text: re.sub("(?m)^- ", "1. ", text),
    "loose_list": lambda text: text.replace("\n- ", "\n\n- "),
    "indented": lambda text: re.sub("(?m)^- ", "    - ", text),
    "underlined_headings": lambda text: re.sub("(?m)^## (.*)", r"\1\n---", text),
    "bold_predicates": lambda text: re.sub("(?m)^- (.*?): ", r"- **\1:** ", text),
    "decoded_entities": lambda text: text.replace("&#58;", ":").replace(" & ", " &amp; "),
    "unescaped_tildes": lambda text: text.replace("\\~", "~"),
    "typographic_quotes": lambda text: re.sub('"(.*?)"', r"“\1”", text),
    "compact_comments": lambda text: text.replace("<!-- ", "<!--").replace(" -->", "-->"),
    "crlf_and_bom": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "no_final_newline": str.rstrip,
    "no_comments": remove_comments,
    "no_inline_comments": lambda text: re.sub(" <!--.*-->", "", text),
    "wrapped_without_comments": lambda text: wrap_lines(remove_comments(text)),
}


def make_fact(subject, predicate, value):
    uid = compute_digest(subject, predicate, value)
    return Fact(uid, subject, predicate, value, "current", TIME, None, TIME, False, "manual", (), subject, None, ())


def make_event(text):
    return Event(compute_digest(text), text, TIME, TIME, "default", 0.5, None, (), (), (), (), (), (), "", {}, False)


def sync_facts(text, history, statements):
    """Return the edits that `text` is evidence for, the problems, and `text` updated to show `statements`."""
    facts = {fact.id: fact for fact in (make_fact(*statement) for statement in statements)}
    snapshot = FactSnapshot(facts, facts, {uid: uid for uid in facts})
    file = FactsFile(text, history, snapshot)
    edits = find_fact_edits(file, snapshot)
    changes = [*edits.statements.values(), *sorted(facts[uid].value for uid in edits.retracted_uids)]
    return changes, file.problems + edits.problems, facts_renderer.render_facts(file, snapshot, {})


def sync_log(text, history, event_texts):
    log = DailyLog(text, history)
    edited_texts = [entry.text for entry in log.entries if entry.status == Status.EDITED]
    new_text = log_renderer.render_log(log, "2026-06-01", list(map(make_event, event_texts)))
    return edited_texts, log.problems, new_text


def write_facts(statements=STATEMENTS, text=None):
    history = FileHistory()
    return history, sync_facts(text, history, statements)[2]


def write_log(event_texts):
    history = FileHistory()
    return history, sync_log(None, history, event_texts)[2]


@pytest.mark.parametrize("format_text", FORMATTERS.values(), ids=FORMATTERS)
def test_formatted_facts_are_unchanged_and_leave_the_file_when_deleted(format_text):
    history, text = write_facts()

    changes, problems, synced_text = sync_facts(format_text(text), history, STATEMENTS)

    assert (changes, problems) == ([], [])
    assert synced_text.count("fact:") == len(STATEMENTS)
    assert not extract_notes(synced_text).strip()
    assert sync_facts(synced_text, history, STATEMENTS) == ([], [], synced_text)
    for saved_text in (synced_text, format_text(text)):
        assert not remove_comments(sync_facts(saved_text, history, [])[2]).strip("\ufeff\r\n")


@pytest.mark.parametrize("format_text", FORMATTERS.values(), ids=FORMATTERS)
def test_formatted_events_are_unchanged_and_leave_the_log_when_deleted(format_text):
    event_texts = [value for _, _, value in STATEMENTS[1:]]
    history, text = write_log(event_texts)

    edited_texts, problems, synced_text = sync_log(format_text(text), history, event_texts)

    assert (edited_texts, problems) == ([], [])
    assert synced_text.count("event:") == len(event_texts)
    assert extract_notes(synced_text).strip() == "# 2026-06-01"
    for saved_text in (synced_text, format_text(text)):
        assert remove_comments(sync_log(saved_text, history, [])[2]).strip("\ufeff\r\n") == "# 2026-06-01"


def test_facts_file_truncated_at_any_offset_changes_nothing_and_leaves_no_fragment():
    history, text = write_facts()

    for offset in range(len(text)):
        changes, _, synced_text = sync_facts(text[:offset], history, STATEMENTS)

        assert changes == []
        assert synced_text.count("fact:") == len(STATEMENTS)
        assert not extract_notes(synced_text).strip(), text[:offset]


def test_log_truncated_at_any_offset_changes_nothing_and_leaves_no_fragment():
    event_texts = ["Met Lin at the clinic.", "Bought new curtains."]
    history, text = write_log(event_texts)

    for offset in range(text.index("##"), len(text)):
        edited_texts, _, synced_text = sync_log(text[:offset], history, event_texts)

        assert edited_texts == []
        assert synced_text.count("event:") == len(event_texts)
        assert extract_notes(synced_text).strip() == "# 2026-06-01", text[:offset]


@pytest.mark.parametrize(
    ("new_text", "expected_changes"),
    [
        ("- likes: green\n  tea", [("likes", "green tea")]),
        ("- **likes**: **jazz**", [("likes", "jazz")]),
        ("- likes: ~~tea~~ jazz", [("likes", "jazz")]),
        ("- likes：烏龍\n  茶", [("likes", "烏龍茶")]),
        ("- likes: 2*3*4 and __init__.py", [("likes", "2*3*4 and __init__.py")]),
        ("- likes: [tea](https://example.com/t)", [("likes", "tea (https://example.com/t)")]),
        ("- drinks: tea", [("drinks", "tea")]),
        ("- ~~likes: tea~~", ["tea"]),
        ("- likes: ~~tea~~", ["tea"]),
        ("- [x] likes: _tea_", []),
        ("A note above.\n- likes: tea", []),
    ],
)
def test_edit_is_read_as_markdown(new_text, expected_changes):
    statements = [("Ada", "likes", "tea")]
    history, text = write_facts(statements)

    changes, problems, _ = sync_facts(text.replace("- likes: tea", new_text), history, statements)

    assert (changes, problems) == (expected_changes, [])


@pytest.mark.parametrize(
    ("pattern", "replacement", "expected_note"),
    [
        ("likes: 茶", "no longer sure", "no longer sure"),
        ("likes: 茶", "likes:", "likes:"),
        ("likes: 茶", "likes: ?", "likes: ?"),
        ("(- likes.*)", r"\1 Call mum.", "Call mum."),
        ("- likes: 茶(.*)", r"- likes: jazz\1\n- likes: opera\1", "likes: jazz\n- likes: opera"),
        ("(?s)- likes: 茶(.*?\n)(.*)- owns", r"\2- likes: jazz\1- owns", "likes: jazz"),
    ],
    ids=["no_colon", "no_value", "lossy_encoding", "after_comment", "two_edited_copies", "under_other_subject"],
)
def test_unclear_edit_is_kept_as_note_and_reported(pattern, replacement, expected_note):
    statements = [("Ada", "likes", "茶"), ("Bo", "owns", "a van")]
    history, text = write_facts(statements)

    changes, problems, synced_text = sync_facts(re.sub(pattern, replacement, text), history, statements)

    assert (changes, len(problems)) == ([], 1)
    assert expected_note in extract_notes(synced_text)
    assert synced_text.index("likes: 茶 <!-- fact") < synced_text.index("## Bo")
    assert sync_facts(synced_text, history, statements) == ([], [], synced_text)


def test_edited_copy_of_line_is_note():
    statements = [("Ada", "likes", "tea")]
    history, text = write_facts(statements)

    changes, _, synced_text = sync_facts(
        re.sub("- likes: tea(.*)", r"- likes: jazz\1\n\g<0>", text), history, statements
    )

    assert changes == []
    assert extract_notes(synced_text).strip() == "- likes: jazz"


@pytest.mark.parametrize(
    ("fact_count", "removed_count", "is_retracted"),
    [(1, 1, True), (2, 2, True), (3, 3, False), (6, 3, True), (6, 4, False), (40, 10, True), (40, 11, False)],
)
def test_bulk_removal_is_reported_and_not_applied(fact_count, removed_count, is_retracted):
    statements = [("Ada", "likes", f"tea {number}!") for number in range(fact_count)]
    history, text = write_facts(statements)
    removed_values = [value for _, _, value in statements[:removed_count]]

    changes, problems, _ = sync_facts(remove_lines(text, *removed_values), history, statements)

    assert (changes, len(problems)) == ((sorted(removed_values), 0) if is_retracted else ([], 1))


def test_edit_in_file_without_inline_comments_retracts_nothing():
    statements = [("Ada", "likes", "tea")]
    history, text = write_facts(statements)

    saved_text = re.sub(" <!--.*-->", "", text).replace("tea", "jazz")
    changes, problems, synced_text = sync_facts(saved_text, history, statements)

    assert (changes, len(problems)) == ([], 1)
    assert "- likes: jazz" in extract_notes(synced_text)


def test_renamed_heading_is_kept_and_its_lines_stay_linked():
    history, text = write_facts()

    changes, problems, synced_text = sync_facts(text.replace("## Bo", "### My brother"), history, STATEMENTS)
    later_changes, _, _ = sync_facts(synced_text.replace("early", "late"), history, STATEMENTS)

    assert (changes, problems) == ([], [])
    assert extract_notes(synced_text).strip() == "### My brother"
    assert later_changes == [("meets at 9:30", "the *late* crew_leader & co")]


def test_new_fact_follows_nested_note_and_precedes_revision_marker():
    history, text = write_facts([("Ada", "likes", "tea")])
    saved_text = re.sub("- (likes.*)", r"* \1\n  * only green", text)

    statements = [("Ada", "likes", "tea"), ("Ada", "owns", "a van"), ("Bo", "likes", "jazz")]
    _, _, synced_text = sync_facts(saved_text, history, statements)

    expected_text = "## Ada\n\n* likes: tea\n  * only green\n* owns: a van\n\n## Bo\n\n- likes: jazz\n\n\n"
    assert remove_comments(synced_text) == expected_text
    assert synced_text.splitlines()[-1].startswith("<!-- graphmem:")


MARKDOWN_PIECES = [*"ab 1.:*_`~[]()<>!&#;\\-=|\n茶", "  ", "```", "<!--", "-->", "<div>", "&amp;", "\r\n", "- ", "## "]
MARKDOWN_TEXTS = st.lists(st.sampled_from(MARKDOWN_PIECES), max_size=25).map("".join)
NON_BLANK_TEXTS = MARKDOWN_TEXTS.map(str.strip).filter(bool)


@given(MARKDOWN_TEXTS)
def test_blocks_contain_every_line(text):
    file = MarkdownFile(text + "\n")

    assert file.join_lines([line for block in file.blocks for line in block.lines]) == text + "\n"


@settings(max_examples=300)
@given(NON_BLANK_TEXTS, NON_BLANK_TEXTS)
def test_stored_text_is_parsed_as_itself(predicate, value):
    [block] = MarkdownFile(format_fact(make_fact("Ada", predicate, value)).lines[0]).blocks
    entry = format_entry(make_event(value))
    [parsed_entry] = DailyLog("\n".join([*entry.heading.lines, *entry.body_lines]), FileHistory()).entries

    assert block.inline.text == f"{' '.join(predicate.split())}: {' '.join(value.split())}"
    assert parsed_entry.text == " ".join(value.split())


@settings(max_examples=300)
@given(MARKDOWN_TEXTS, MARKDOWN_TEXTS, st.lists(st.tuples(*[NON_BLANK_TEXTS] * 3), min_size=1, max_size=3, unique=True))
def test_any_notes_and_facts_survive_sync_without_causing_an_edit(notes_above, notes_below, statements):
    history, text = write_facts(statements, notes_above + "\n")
    saved_text = text + notes_below + "\n"

    assert text.startswith(notes_above)
    assert sync_facts(saved_text, history, statements) == ([], [], saved_text)
    assert "fact:" not in sync_facts(saved_text, history, [])[2]


@settings(max_examples=300)
@given(MARKDOWN_TEXTS, st.lists(NON_BLANK_TEXTS, min_size=1, max_size=3, unique=True))
def test_any_notes_and_events_survive_sync_without_causing_an_edit(notes, event_texts):
    history = FileHistory()
    _, _, text = sync_log(notes + "\n", history, event_texts)

    assert text.startswith(notes)
    assert sync_log(text, history, event_texts) == ([], [], text)
    assert "event:" not in sync_log(text, history, [])[2]
