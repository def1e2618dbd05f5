"""Nothing is repeated to a person who was not there."""

import pytest
from helpers import make_assistant_message, make_user_message

from graphmem.editing import sessions
from graphmem.errors import ConflictError, InputError, NotFoundError


def say(space, session, speaker, text, **options):
    return space.add(make_user_message(text, speaker=speaker, name=speaker.capitalize()), session, **options)[0]


def read_in_session(space, query, session=None, speaker=None):
    tools = space.tools(session, speaker=speaker)
    return "\n".join(
        [
            space.recall(query, session=session, speaker=speaker).text,
            str(space.search(query, session=session, speaker=speaker)),
            tools.call("memory_search", {"query": query}),
            tools.call("fact_query"),
            tools.call("memory_get", {"path": "MEMORY.md"}),
            tools.call("memory_get", {"path": "memory/2026-06-01.md"}),
            tools.call("memory_get", {"path": "dailynotes/2026-06-01.md"}),
        ]
    )


def test_direct_chat_and_what_derives_from_it_reach_only_its_speaker(space, tmp_path):
    space.configure(owner="Ada", share_derived=True)
    text = "I moved to Bergen today. I am pregnant, don't tell the group."
    [secret] = space.add(make_user_message(text, speaker="cleo", name="Cleo", at="2026-06-01T10:00"), "dm")
    tools = space.tools("dm", speaker="cleo")
    tools.call("fact_set", {"subject": "user", "predicate": "status", "value": "pregnant"})
    tools.call("event_record", {"text": "Cleo is pregnant.", "at": "2026-06-01"})
    space.add(make_assistant_message("Congratulations on being pregnant!"), "dm", commit=tools)
    say(space, "lobby", "cleo", "Morning all.")
    say(space, "lobby", "bo", "How is Cleo?")
    space.consolidate()
    space.diary("2026-06-01")
    space.workspace(tmp_path).sync()
    query = "Is Cleo pregnant? Did she move to Bergen?"

    for session, speaker in [("lobby", None), ("lobby", "cleo"), (None, "bo"), ("new", "bo"), ("new", None)]:
        text = read_in_session(space, query, session, speaker)
        assert "pregnant" not in text, (session, speaker)
        assert "Bergen" not in text, (session, speaker)
    assert space.tools("lobby").call("memory_get", {"id": secret.id}).startswith("Error:")
    for session, speaker in [("dm", None), ("new", "cleo"), (None, "Cleo"), (None, None)]:
        assert "pregnant" in space.recall(query, session=session, speaker=speaker).text


def test_group_is_recalled_for_its_members_including_messages_before_they_joined(space, memory, monkeypatch):
    monkeypatch.setattr(sessions, "_PAGE_SIZE", 2)
    say(space, "trip", "ann", "I live in Graz.")
    space.consolidate()
    for index in range(4):
        say(space, "trip", "ann", f"The ferry leaves from pier {index}.")
    for index in range(12):
        say(space, "trip", f"guest{index}", "Hello.")
    memory.worker().run_once()

    for speaker in ("ann", "guest0", "guest11"):
        text = space.recall("Where does Ann live? Which ferry pier?", speaker=speaker).text
        assert "Ann lives in: Graz" in text
        assert text.count("ferry") == 4
    assert space.recall("Where does Ann live? Which ferry pier?", speaker="stranger").text == ""


def test_open_session_is_heard_by_all_and_recalls_only_open_sessions(space):
    say(space, "dm", "ann", "My parrot is called Zazu.")
    say(space, "lobby", "ann", "My parrot loves millet.", private=False)
    space.facts.set("Club", "mascot", "a parrot")

    for session, speaker in [("lobby", None), ("lobby", "ann"), (None, "stranger")]:
        text = space.recall("parrot", session=session, speaker=speaker).text
        assert ("millet" in text, "mascot" in text, "Zazu" in text) == (True, True, False)
    assert [session.private for session in space.sessions.list()] == [True, False]
    with pytest.raises(ConflictError, match="private is True"):
        say(space, "lobby", "bo", "Hi.", private=True)


def test_greeting_does_not_make_owner_a_member(space):
    space.configure(owner="Ada")
    space.add(make_assistant_message("Welcome!"), "dm")
    say(space, "dm", "cleo", "My locker code is 2291.")

    assert "2291" not in read_in_session(space, "locker code", "ada-chat")
    assert "2291" in space.recall("locker code", session="dm").text


def test_owner_takes_part_in_imported_chat(space, tmp_path):
    space.configure(owner="Ada")
    path = tmp_path / "chat.jsonl"
    path.write_text('{"role": "user", "name": "Bo", "content": "The cabin key is under the mat."}\n')
    space.ingest(path)

    assert "cabin" in read_in_session(space, "cabin key", "new")
    assert "cabin" not in read_in_session(space, "cabin key", speaker="cleo")


def test_summary_of_continued_session_is_withheld_from_new_speaker(space):
    say(space, "dm", "ann", "I bought 3 kayaks yesterday.")
    say(space, "next", "ann", "Hello.", continues="dm")

    assert "kayaks" in str(space.history("next"))

    say(space, "next", "bo", "Hello.")

    assert "kayaks" not in str(space.history("next"))
    with pytest.raises(ConflictError, match="speakers who were not in 'dm'"):
        say(space, "other", "bo", "Hello.", continues="dm")


def test_tool_fact_stays_with_agents_of_its_session(space, memory):
    therapist, shop = memory.space(space.name, "therapist"), memory.space(space.name, "shop")
    therapist.add(make_user_message("I have insomnia."), "s1")
    tools = therapist.tools("s1")
    tools.call("fact_set", {"subject": "user", "predicate": "condition", "value": "insomnia"})
    therapist.add(make_assistant_message("Noted."), "s1", commit=tools)

    assert [fact.agents for fact in therapist.facts.list()] == [("therapist",)]
    assert shop.facts.list() == []


def test_agents_can_be_added_to_session_and_removed(space, memory):
    mogu, kiki = memory.space(space.name, "mogu"), memory.space(space.name, "kiki")
    say(mogu, "lobby", "ann", "I moved to Graz yesterday.")
    mogu.consolidate()

    mogu.sessions.add_agents("lobby", "kiki")
    say(kiki, "lobby", "ann", "I bought 3 kayaks yesterday.")
    kiki.consolidate()

    assert [(session.agents, session.messages) for session in kiki.sessions.list()] == [(("kiki", "mogu"), 2)]
    assert "Graz" in [fact.value for fact in kiki.facts.list()]

    kiki.sessions.remove_agents("lobby", ["mogu"])

    assert (mogu.recall("Graz kayaks").text, mogu.facts.list(), mogu.events.list(), mogu.entities.list()) == (
        "",
        [],
        [],
        [],
    )
    say(mogu, "lobby", "bo", "A new lobby.")
    assert len(kiki.messages.list("lobby")) == 2
    with pytest.raises(ConflictError, match="'mogu' already has another session"):
        kiki.sessions.add_agents("lobby", "mogu")
    with pytest.raises(InputError, match="every agent"):
        kiki.sessions.remove_agents("lobby", "kiki")
    with pytest.raises(NotFoundError):
        kiki.sessions.add_agents("lobbby", "mogu")


def test_display_name_is_shown_only_where_it_was_used(space):
    space.add(make_user_message("Hello.", speaker="u1", name="Realname"), "dm")
    space.add(make_user_message("I like tea.", speaker="u1", name="Anon"), "lobby", private=False)
    space.consolidate()

    text = read_in_session(space, "Who likes tea?", "lobby")

    assert "Anon likes: tea" in text
    assert "Realname" not in text

    space.sessions.delete("dm")

    assert "Realname" not in str(space.entities.list())


def test_private_alias_links_no_shared_item(space, memory):
    mogu, kiki = memory.space(space.name, "mogu"), memory.space(space.name, "kiki")
    mogu.events.record("A call.", people=["Odile Marchetti"])
    kiki.facts.set("Prize", "winner", "Z9")

    mogu.entities.alias("Odile Marchetti", "Z9", agents=["mogu"])
    mogu.facts.set("Raffle", "winner", "Z9")

    assert "Odile" not in str(kiki.entities.list())


def test_ingesting_again_does_not_widen_audience(space, memory, tmp_path):
    path = tmp_path / "salary.md"
    path.write_text("Ada earns 90,000 a year.")
    space.documents.add(path=path, agents=["accountant"])
    path.write_text("Ada earns 95,000 a year.")

    space.ingest(tmp_path)

    assert space.recall("What does Ada earn?").text == ""
    assert "95,000" in memory.space(space.name, "accountant").recall("What does Ada earn?").text


def test_speakers_with_same_name_are_told_apart(space):
    messages = [
        make_user_message("I live in Oslo.", speaker="u1", name="Alex"),
        make_user_message("I live in Tainan.", speaker="u2", name="Alex"),
    ]
    space.add(messages, "lobby")
    space.consolidate()

    text = space.recall("Where does Alex live?", session="lobby").text

    assert "Alex (u1): I live in Oslo." in text
    assert "Alex (u2) lives in: Tainan" in text


def test_owner_and_timezone_set_after_first_messages(space):
    space.add(make_user_message("I live in Oslo.", at="2025-01-01"), "s1")
    space.consolidate()
    space.events.record("A late walk.", at="2026-06-01T23:30")
    space.diary("2026-06-01")

    [note] = space.configure(owner="Maya", timezone="Asia/Taipei")
    space.add(make_user_message("I live in Bergen."), "s2")
    space.consolidate()

    assert "UTC" in note
    assert [entity.name for entity in space.entities.list("person")] == ["Maya"]
    assert [(fact.subject, fact.value) for fact in space.facts.list()] == [("Maya", "Bergen")]
    assert "I live in Oslo." in space.recall("Oslo", session="s2").text
    assert space.diary("2026-06-01") is None
    assert "07:30 A late walk." in space.diary("2026-06-02").text
