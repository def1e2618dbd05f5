import json
import subprocess
import sys

import pytest
from helpers import make_user_message


@pytest.fixture
def run_in_space(run_cli, space_name):
    """Runs a command in this test's space, and returns Click's result."""

    def run_command(*arguments, **options):
        return run_cli(*arguments, "--space", space_name, **options)

    return run_command


@pytest.fixture
def run_json(run_in_space):
    """Runs a command in this test's space with --json, and returns the parsed output."""

    def run_command(*arguments):
        return json.loads(run_in_space(*arguments, "--json").stdout)

    return run_command


def test_ingested_chat_is_deduplicated_recalled_and_listed(run_cli, run_in_space, run_json, space_name):
    message = make_user_message("My friend Priya lives in Lisbon.", name="Ada", at="2026-06-01T09:00:00Z")
    chat_json = json.dumps([message])

    first_output = run_in_space("ingest", "-", input=chat_json).stdout
    second_output = run_in_space("ingest", "-", input=chat_json).stdout

    assert "1 message added" in first_output
    assert "0 messages added, 1 already imported" in second_output
    assert run_in_space("recall", "Where is Priya?").stdout.endswith("Ada: My friend Priya lives in Lisbon.\n")
    assert "priya" in run_in_space("recall", "Where is Priya?", "--explain").stdout
    assert run_json("recall", "Priya")["items"][0]["kind"] == "message"
    assert "Lisbon" in run_in_space("entities", "list", "--kind", "place").stdout
    assert space_name in run_cli("spaces", "list").stdout


def test_ingest_reports_missing_file_on_one_line(run_in_space):
    result = run_in_space("ingest", "nope.json", status=1)

    assert result.stderr == "Error: Cannot read nope.json: No such file or directory.\n"


def test_ingest_reports_rejected_record_with_line_number(run_in_space):
    result = run_in_space("ingest", "-", input='{"role": "user", "content": "a"}\n{"role": "x"}\n', status=1)

    assert "line 2: role must be" in result.stderr
    assert "1 rejected" in result.stdout


def test_misspelled_space_name_suggests_existing_space(run_cli, memory):
    memory.space("wintergarden").add(make_user_message("hello"))

    result = run_cli("recall", "x", "--space", "wintergraden", status=1)

    assert "Did you mean 'wintergarden'" in result.stderr


def test_empty_recall_lists_other_agents_with_data(run_in_space, memory, space_name):
    memory.space(space_name, "mogu").add(make_user_message("I keep bees."))

    result = run_in_space("recall", "bees")

    assert result.stdout == ""
    assert "mogu" in result.stderr


def test_stored_text_is_not_interpreted_as_markup_or_escape_sequences(run_in_space, space):
    event = space.events.record("[bold]otter[/nope] \x1b]0;title\x07 \x9b2J")

    table_output = run_in_space("events", "list", color=True).stdout
    recall_output = run_in_space("recall", "otter", "--explain", color=True).stdout
    json_output = run_in_space("events", "list", "--json", color=True).stdout

    for output in (table_output, recall_output, json_output):
        assert "[bold]otter[/nope]" in output
        assert not {"\x1b", "\x07", "\x9b"} & set(output)
    assert json.loads(json_output)[0]["text"] == event.text


def test_server_commands_print_uri_but_not_password(run_cli, server, memory):
    memory.embed_missing()  # other tests leave items without vectors, which would make `doctor` fail

    for command in ("status", "doctor", "up"):
        output = run_cli(command).output
        assert server.uri in output
        assert server.password not in output


def test_doctor_fails_on_wrong_password(run_cli, server):
    result = run_cli("doctor", env={"GRAPHMEM_URI": server.uri, "GRAPHMEM_PASSWORD": "wrong"}, status=1)

    assert "FAIL" in result.stdout


def test_demo_answers_its_questions_and_is_idempotent(run_cli):
    expected_phrases = ["Taipei", "swim instead", "打疫苗了", "typhoon", "harbour chart"]

    first_output = run_cli("demo").stdout
    second_output = run_cli("demo").stdout

    answers = first_output.split("\n> ")[1:]
    for answer, expected_phrase in zip(answers, expected_phrases, strict=True):
        assert expected_phrase in answer
    assert second_output == first_output


def test_facts_commands_write_list_retract_and_delete(run_in_space, run_json):
    def run_facts(*arguments, **options):
        return run_in_space("facts", *arguments, **options).output

    run_facts("define", "drives", "car", "--one")
    [fiat_fact] = run_json("facts", "set", "Ida", "drives", "a Fiat", "--at", "2020-01-01")
    [misspelled_fact] = run_json("facts", "add", "Ida", "car", "a Vovlo", "--pin")
    [corrected_fact] = run_json("facts", "edit", misspelled_fact["id"], "a Volvo")
    assert "a Volvo" in run_facts("list", "ida")
    assert "a Fiat" in run_facts("list", "--as-of", "2021-01-01")
    assert run_facts("history", fiat_fact["id"]).count("past") == 2

    run_facts("retract", fiat_fact["id"])
    assert "'a Volvo' has been valid" in run_facts("restore", fiat_fact["id"], status=1)

    run_facts("unpin", corrected_fact["id"])
    run_facts("share", corrected_fact["id"], "--for", "default", "--for", "b")

    assert "Aborted" in run_facts("delete", corrected_fact["id"], input="n\n", status=1)
    assert "a Volvo" in run_facts("list")
    assert "Deleted 3 facts" in run_facts("delete", corrected_fact["id"], input="y\n")


def test_events_and_entities_commands_edit_the_graph(run_in_space, run_json):
    def run_command(*arguments):
        return run_in_space(*arguments).stdout

    [storm_event] = run_json("events", "record", "A storm.", "--person", "Katharine")
    [leak_event] = run_json("events", "record", "A leak.", "--person", "Katherine", "--topic", "roof")

    run_command("events", "relate", leak_event["id"], "caused_by", storm_event["id"])
    assert "Caused by" in run_command("events", "show", leak_event["id"])
    assert "CAUSED_BY" in run_command("graph", leak_event["id"])
    run_command("events", "unrelate", leak_event["id"], storm_event["id"])

    [edited_event] = run_json("events", "edit", leak_event["id"], "--importance", "0", "--topic", "")
    assert edited_event["importance"] == 0
    assert edited_event["topics"] == []
    assert edited_event["people"] == ["Katherine"]

    assert "Katharine" in run_command("entities", "propose-merges")
    assert "also Katharine" in run_command("entities", "merge", "Katharine", "Katherine")
    run_command("entities", "unmerge", "Katharine")

    run_command("entities", "alias", "Katherine", "小凱")
    assert "Kate (person" in run_command("entities", "rename", "小凱", "Kate")
    assert "A leak." in run_command("entities", "show", "小凱")
    assert "Kate" in run_command("entities", "search", "katherine")
    assert "小凱" not in run_command("entities", "unalias", "Kate", "小凱")

    run_command("events", "archive", storm_event["id"])
    assert "A storm." in run_command("events", "list", "--archived")
    run_command("events", "restore", storm_event["id"])
    assert "Deleted 1 event, 1 entity" in run_command("events", "delete", storm_event["id"], "--yes")


def test_messages_sessions_and_spaces_commands_delete_data(run_in_space, run_json, space):
    messages = [
        make_user_message(f"line {number}", id=number, name="Bo" if number == 2 else "Ada") for number in range(1, 6)
    ]
    space.add(messages, "s")

    run_in_space("sessions", "rewind", "s", "4", "--yes")
    run_in_space("messages", "delete", "3", "--yes")
    run_in_space("messages", "erase-speaker", "Bo", "--yes")
    run_in_space("messages", "replace", "1", "first", "--yes")
    assert [message["text"] for message in run_json("messages", "list", "s")] == ["first", "line 4"]
    assert run_json("sessions", "list")[0]["messages"] == 2

    run_in_space("sessions", "delete", "s", "--yes")
    run_in_space("spaces", "erase", status=1)  # the confirmation prompt gets no input, and aborts
    assert space.info()

    assert "Erased" in run_in_space("spaces", "erase", "--yes").stdout
    assert space.info() is None


def test_documents_commands_add_read_update_share_and_delete(run_in_space, run_json, tmp_path):
    def run_documents(*arguments, **options):
        return run_in_space("documents", *arguments, **options).output

    (tmp_path / "tea.md").write_text("# Tea\n\nSteep oolong for a minute.\n")

    assert "No such file" in run_documents("add", tmp_path, tmp_path / "nope.md", "--queue", status=1)
    [document] = run_json("documents", "process")
    assert "lines 3-3" in run_documents("search", "oolong")
    assert "oolong" in run_documents("show", document["id"])

    run_documents("update", document["id"], "-", input="Boil pu-erh.")
    assert run_documents("read", document["id"]) == "Boil pu-erh.\n"
    run_documents("read", document["id"], "--original", tmp_path / "copy.txt")
    assert (tmp_path / "copy.txt").read_text() == "Boil pu-erh."
    assert "ready" in run_documents("retry", document["id"])

    run_documents("share", document["id"], "--for", "b")
    assert "No documents" in run_documents("list")
    assert "Deleted 1 document" in run_documents("delete", document["id"], "--agent", "b", "--yes")


def test_maintenance_commands_consolidate_write_diary_and_sync_workspace(run_cli, empty_server, tmp_path):
    environment = {"GRAPHMEM_HOME": str(empty_server.home), "GRAPHMEM_SPACE": "s"}

    def run_command(*arguments, **options):
        return run_cli(*arguments, env=environment, **options).stdout

    chat_json = json.dumps([make_user_message("I moved to Bergen.", name="Ida", at="2026-01-01T12:00")])
    run_command("ingest", "-", "--session", "a", input=chat_json)
    run_command("agents", "configure", "--tools", "memory_search,fact_query")

    assert run_command("consolidate") == "Consolidated 1 message: 1 event and 1 fact.\n"
    assert run_command("agents", "list") == "default\n"

    assert run_command("worker", "--once") == "Ran 1 job.\n"
    assert "Bergen" in run_command("diary", "2026-01-01")

    assert "3 files written" in run_command("workspace", tmp_path)
    assert "0 files written" in run_command("workspace")

    exported_lines = run_command("sessions", "export", "a").splitlines()
    assert json.loads(exported_lines[1])["name"] == "Ida"


def test_command_extracts_entities_without_importing_torch(space):
    program = "import sys, graphmem.cli; graphmem.cli.main(standalone_mode=False); assert 'torch' not in sys.modules"
    arguments = ["events", "record", "We flew to Lisbon.", "--space", space.name]

    subprocess.run([sys.executable, "-c", program, *arguments], check=True)

    assert [entity.name for entity in space.entities.list()] == ["Lisbon"]


def test_help_does_not_import_settings_or_pydantic():
    program = "import sys, graphmem.cli; graphmem.cli.main(['--help'], standalone_mode=False); print(*sys.modules)"

    result = subprocess.run([sys.executable, "-c", program], check=True, capture_output=True, text=True)

    module_names = result.stdout.split()
    assert "graphmem.settings" not in module_names
    assert "pydantic" not in module_names


def test_commands_end_reject_match_and_erase(run_in_space, run_json, space):
    space.add(make_user_message("My diagnosis is in. I met Bo in Lisbon.", speaker="u1"), "dm")
    space.add(make_user_message("Hello.", speaker="u2"), "other")
    [car] = run_json("facts", "add", "Ida", "owns", "a car", "--at", "2020-01-01", "--until", "2090-01-01")
    [kayak] = run_json("facts", "add", "Ida", "owns", "a kayak")

    assert run_json("facts", "end", car["id"], "--at", "2021-01-01")[0]["state"] == "past"
    assert "Deleted 1 fact" in run_in_space("facts", "reject", kayak["id"], "--yes").stdout
    assert "Deleted 1 entity" in run_in_space("entities", "delete", "Lisbon", "--yes").stdout
    assert "diagnosis" in run_in_space("recall", "diagnosis", "--session", "dm").stdout
    assert "diagnosis" not in run_in_space("recall", "diagnosis", "--session", "other").stdout

    run_in_space("sessions", "add-agents", "other", "kiki")
    run_in_space("sessions", "remove-agents", "other", "default", "--yes")

    assert "My diagnosis" in run_in_space("delete-matching", "diagnosis", "--dry-run").stdout
    assert "Aborted" in run_in_space("delete-matching", "diagnosis", input="n\n", status=1).output
    assert run_json("delete-matching", "diagnosis", "--yes")["deleted"]["message"] == 1
    assert "space.erase_speaker" in run_in_space("messages", "erase-speaker", "u2", "--yes", status=1).output
    assert "Deleted 1 message" in run_in_space("spaces", "erase-speaker", "u2", "--yes").stdout

    run_in_space("spaces", "configure", "--retention-days", "36500")

    assert space.info().retention_days == 36_500
    assert "not 'soon'" in run_in_space("spaces", "configure", "--retention-days", "soon", status=1).output
