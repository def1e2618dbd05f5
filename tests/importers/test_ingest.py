import csv
import io
import json

import pytest
from helpers import get_texts, make_assistant_message, make_user_message
from hypothesis import given
from hypothesis import strategies as st

from graphmem.errors import InputError
from graphmem.importers import json_records
from graphmem.importers.chat import read_messages
from graphmem.importers.format_detection import SourceFile, detect_format
from graphmem.importers.stats import ImportStats

CHAT = [
    make_user_message("ok"),
    make_assistant_message("Shall I book the 渡輪?"),
    make_user_message("ok"),
    make_user_message("For Tuesday, please."),
]


def encode_json_lines(records, line_ending="\n"):
    return "".join(json.dumps(record, ensure_ascii=False) + line_ending for record in records).encode()


def format_chat_rows(row_template):
    return "".join(row_template.format(**message) for message in CHAT)


def parse_chat(data):
    """Return the messages in `data` and the reported problems, without using a store."""
    stats, file = ImportStats(), SourceFile("file", io.BytesIO(data))
    detect_format(file)
    messages = [located.message for located in read_messages(file.read_records(), None, stats)]
    return messages, stats.problems


@pytest.mark.parametrize(
    "data",
    [
        json.dumps(CHAT).encode(),
        json.dumps(CHAT, indent=2).encode(),
        json.dumps({"model": "x", "messages": CHAT}, indent=1).encode(),
        b"\xef\xbb\xbf" + encode_json_lines(CHAT, "\r\n\r\n"),
        b"[\n" + b",\n".join(encode_json_lines(CHAT).splitlines()) + b"\n]",
        encode_json_lines([{"messages": CHAT}]),
        encode_json_lines({"Role": message["role"].title(), "Text": message["content"]} for message in CHAT),
        ('role,"content"\n' + format_chat_rows('{role},"{content}"\n')).encode(),
        ("My chat\n\nSender;Message;\n" + format_chat_rows("{role};{content};\n;;\n")).encode(),
    ],
    ids=[
        "list",
        "indented_list",
        "object",
        "json_lines_with_bom_and_crlf",
        "list_with_one_item_per_line",
        "json_lines_of_chats",
        "key_synonyms",
        "csv",
        "csv_with_title_and_semicolons",
    ],
)
def test_every_layout_parses_to_the_same_messages(data):
    messages, problems = parse_chat(data)

    assert (messages, problems) == parse_chat(encode_json_lines(CHAT))
    assert len({message.id for message in messages}) == 4


def test_second_import_adds_only_new_messages(space, tmp_path):
    (tmp_path / "chat.jsonl").write_bytes(encode_json_lines(CHAT))
    extended_chat = [*CHAT, make_user_message("ok")]
    other_chat = [make_user_message("ok"), make_assistant_message("Another chat.")]

    first_report = space.ingest(tmp_path / "chat.jsonl")
    extended_report = space.ingest(io.BytesIO(encode_json_lines(extended_chat)))
    other_report = space.ingest(io.BytesIO(encode_json_lines(other_chat)))

    assert first_report.added == 4
    assert (extended_report.added, extended_report.known, extended_report.problems) == (1, 4, ())
    assert other_report.added == 2


def test_invalid_records_are_reported_and_valid_records_are_imported(space):
    messages = [
        make_user_message("a", id=1),
        make_user_message("b", at="soon"),
        make_user_message("c", id=1),
        make_user_message("d"),
    ]
    data = b'{"role": "user", "cont\n' + encode_json_lines(messages)

    report = space.ingest(io.BytesIO(data), session="s")

    assert sorted(problem[:7] for problem in report.problems) == ["line 1:", "line 3:", "line 4:"]
    assert get_texts(space.messages.list("s")) == ["a", "d"]


def test_message_without_time_keeps_its_position(space):
    messages = [
        make_user_message("a", timestamp=1780304700),
        make_user_message("b"),
        make_user_message("c", at="2026-06-02"),
    ]

    space.ingest(io.BytesIO(encode_json_lines(messages)), session="s")

    assert get_texts(space.messages.list("s")) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("data", "expected_message"),
    [
        (encode_json_lines(CHAT).decode().encode("utf-16"), "not UTF-8"),
        (json.dumps(CHAT, indent=1).encode()[:20], "line 3: not valid JSON"),
    ],
    ids=["utf16", "truncated_first_item"],
)
def test_unreadable_file_raises_and_stores_nothing(space, data, expected_message):
    with pytest.raises(InputError, match=expected_message):
        space.ingest(io.BytesIO(data))

    assert space.info().counts == {}


def test_truncated_list_imports_its_complete_items(space):
    report = space.ingest(io.BytesIO(json.dumps(CHAT, indent=1).encode()[:-9]))

    assert report.added == 3
    assert report.problems[0].startswith("line 16: not valid JSON")


def test_long_csv_cell_is_imported_without_changing_the_process_field_size_limit(keyword_memory, space_name):
    space, cell = keyword_memory.space(space_name), "x" * 500_000
    initial_limit = csv.field_size_limit()
    assert initial_limit < len(cell)

    report = space.ingest(io.BytesIO(f"role,content\nassistant,{cell}\n".encode()), session="s")

    assert (report.added, report.problems) == (1, ())
    assert get_texts(space.messages.list("s")) == [cell]
    assert csv.field_size_limit() == initial_limit
    space.erase()


def test_second_import_does_not_restore_deleted_event(space):
    table = b'Date,Event,People,Importance,Cost\n2026-05-01,"Swam, ate",Bo; Lin,0.9,12\nsoon,Ran\n2026-05-03,Ran,,,\n'

    report = space.ingest(io.BytesIO(table))

    assert (report.formats, report.added) == (("events",), 2)
    assert report.problems[0].startswith("line 3: at is not")
    swim_event, run_event = space.events.list()
    assert (swim_event.people, swim_event.importance, swim_event.metadata) == (("Bo", "Lin"), 0.9, {"Cost": "12"})

    space.events.delete(run_event.id)
    second_report = space.ingest(io.BytesIO(encode_json_lines([{"text": "Ran", "at": "2026-05-03"}])))

    assert second_report.known == 1
    assert space.events.list() == [swim_event]


def test_directory_of_mixed_formats_is_previewed_by_dry_run_and_imported_once(space, run_cli, tmp_path):
    (tmp_path / "chat.txt").write_bytes(encode_json_lines(CHAT))
    (tmp_path / "tea.md").write_text("[Tea](tea.html) is steeped briefly.")
    (tmp_path / "prices.csv").write_text("item,price\ntea,4\n")
    (tmp_path / "config.json").write_text('{"messages": {"hello": "Bonjour"}}')
    (tmp_path / "broken.json").write_text('{"role": ')
    (tmp_path / "photo.jpg").write_bytes(b"\xff\xd8")

    dry_run_result = run_cli("ingest", tmp_path, "-s", space.name, "--dry-run", status=1)

    assert "7 items would be added" in dry_run_result.stdout
    assert "broken.json" in dry_run_result.stderr
    assert space.info().counts == {}

    first_report, second_report = space.ingest(tmp_path), space.ingest(tmp_path)

    assert (first_report.added, second_report.known) == (7, 7)
    assert sorted(document.title for document in space.documents.list()) == ["config", "prices", "tea"]
    assert space.ingest(tmp_path / "chat.txt", format="document").formats == ("document",)


def test_workspace_import_reads_note_files_and_creates_no_file(space, tmp_path):
    (tmp_path / "memory").mkdir()
    (tmp_path / "MEMORY.md").write_text("# Me\n\nI keep bees.")
    (tmp_path / "memory/2026-02-03.md").write_text("Harvested the honey.")
    (tmp_path / "secrets.json").write_text("{}")

    report = space.ingest(tmp_path)

    assert (report.formats, report.added) == (("workspace",), 2)
    assert len(list(tmp_path.rglob("*"))) == 4
    assert "honey" in space.recall("When was the honey harvested?").text


def test_interrupted_import_resumes_after_the_committed_batch(keyword_memory, space_name):
    def raise_keyboard_interrupt(_):
        raise KeyboardInterrupt

    space, data = keyword_memory.space(space_name), json.dumps([make_user_message("ok")] * 300).encode()
    with pytest.raises(KeyboardInterrupt):
        space.ingest(io.BytesIO(data), progress=raise_keyboard_interrupt)

    report = space.ingest(io.BytesIO(data))

    assert (report.known, report.added) == (250, 50)
    space.erase()


KEYS = st.sampled_from(["role", "content", "messages", "at", "id", "name", "session", "metadata", "text", "tool_calls"])
JSON_SCALARS = st.none() | st.integers() | st.floats() | st.sampled_from(["user", "", "2026-01-01"])
JSON_VALUES = st.recursive(
    JSON_SCALARS, lambda children: st.lists(children, max_size=3) | st.dictionaries(KEYS, children, max_size=4)
)


@given(st.lists(JSON_VALUES, max_size=4).map(encode_json_lines) | st.binary())
def test_arbitrary_input_is_parsed_or_raises_input_error(data):
    try:
        messages, _ = parse_chat(data)
    except InputError as error:
        assert str(error).startswith("file")
    else:
        assert all(message.id for message in messages)
        assert all(message.session for message in messages)


@given(st.lists(JSON_VALUES | st.text(), max_size=6), st.integers(2, 40), st.sampled_from([None, 1]))
def test_list_items_do_not_depend_on_block_size(values, block_chars, indent):
    text = json.dumps(values, indent=indent)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_records, "_BLOCK_CHARS", block_chars)
        records = list(json_records.read_records(io.StringIO(text)))

    assert json.dumps([record.value for record in records], indent=indent) == text


def test_float_item_that_spans_two_blocks_is_parsed(monkeypatch):
    monkeypatch.setattr(json_records, "_BLOCK_CHARS", 3)

    records = list(json_records.read_records(io.StringIO("[0.5]")))

    assert [record.value for record in records] == [0.5]


@given(st.text('ab,;"\n\r\0 '))
def test_arbitrary_csv_rows_are_parsed_or_reported(rows):
    messages, problems = parse_chat(f"role,content\nuser,first\n{rows}".encode())

    assert messages[0].text == "first"
    assert all(problem.startswith("line ") for problem in problems)
