import json

import pypdf
import pytest
from helpers import UNRELATED_TEXTS, WordEmbedder, get_texts, run_in_threads
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from graphmem import Memory
from graphmem.editing import document_processing
from graphmem.errors import InputError
from graphmem.graph.documents.formats import MAX_DOCUMENT_BYTES
from graphmem.recall import pipeline

WASHER_ROWS = "\n".join(f"| washer {number} | {number} euros |" for number in range(30))
GUIDE = f"""# Boat guide

{" ".join(UNRELATED_TEXTS)}

## Engine

Check the impeller every spring. Priya Raman keeps the spares in Lisbon.

## Prices

| part | cost |
|---|---|
{WASHER_ROWS}
| anchor | 240 euros |
"""


def write_pdf(path, text):
    writer = pypdf.PdfWriter()
    page = writer.add_blank_page(300, 300)
    font_fields = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in font_fields.items()})
    page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): DictionaryObject({NameObject("/F"): font})})
    stream = DecodedStreamObject()
    stream.set_data(f"BT /F 12 Tf 10 100 Td ({text}) Tj ET".encode())
    page.replace_contents(stream)
    writer.write(path)


def test_added_document_is_immediately_searchable_in_every_mode(space):
    document = space.documents.add(text=GUIDE)

    assert (document.title, document.state) == ("Boat guide", "ready")
    assert document.summary.startswith(UNRELATED_TEXTS[0])
    assert "washer" in document.keywords
    for query, mode in [
        ("impeller", "keyword"),
        ("引擎的葉輪多久檢查一次", "meaning"),
        ("impeller", "both"),
        (r"imp\w+r", "regex"),
    ]:
        hit = space.documents.search(query, mode)[0]
        assert (hit.document, hit.first_line, hit.last_line) == (document, 7, 7)
        assert space.documents.read(document.id, hit.first_line, hit.last_line) == hit.passage
    assert space.documents.search("引擎", "keyword") == []
    assert "## Boat guide › Prices\n- | part | cost |\n> | washer" in space.recall("anchor cost", budget=120).text
    assert space.entities.show("Priya Raman").documents == (document,)


def test_recall_concatenates_adjacent_chunks(space):
    text = " ".join(f"Step {number} of the kiln firing needs patience and a steady hand." for number in range(20))
    space.documents.add(text, "Kiln")

    context = space.recall("kiln firing")

    assert len(context.items) > 2
    assert context.text == f"# Documents\n## Kiln\n- {text}"


def test_summaries_recipe_recalls_document_summary(space):
    document = space.documents.add(GUIDE)

    [item] = space.recall("impeller", recipe={"summaries": True}).items

    assert (item.id, item.kind, item.text) == (document.id, "document", document.summary)


def test_add_folder_reads_every_format_and_reports_invalid_files(space, tmp_path):
    article = f"<article><p>The lemur sleeps. {' '.join(UNRELATED_TEXTS)}</p></article>"
    texts_by_file = {
        "a.txt": "\ufeffThe walrus naps.\r\nOften.\r\n",
        "sub/b.CSV": "Zoo\n\nanimal;age\n" + "cat;1,5\n" * 50 + '"okapi\nfoal";2\n',
        "c.json": json.dumps({"pets": [{"name": "熊猫", "tags": ["shy", 1.10]}]}),
        "d.html": f"<html><title>Lemurs</title><body><nav><a href=x>Login</a></nav>{article}</body></html>",
        "broken.json": "{",
        "e.png": "",
        ".hidden.md": "secret",
    }
    for file_name, text in texts_by_file.items():
        (tmp_path / file_name).parent.mkdir(exist_ok=True)
        (tmp_path / file_name).write_bytes(text.encode())
    (tmp_path / "old.txt").write_bytes("café".encode("cp1252"))
    write_pdf(tmp_path / "f.pdf", "The narwhal dives.")

    report = space.documents.add_folder(tmp_path)

    assert sorted(document.title for document in report.documents) == ["Lemurs", "a", "b", "c", "f"]
    assert "not valid JSON" in report.problems[0]
    assert "not UTF-8" in report.problems[1]
    assert len(report.skipped) == 1
    hits = {
        word: space.documents.search(word, "keyword")[0] for word in ("walrus", "okapi", "熊貓", "lemur", "narwhal")
    }
    assert hits["walrus"].passage == "The walrus naps.\nOften."
    assert hits["okapi"].passage.startswith("animal;age\n")
    assert hits["okapi"].last_line == 55
    assert hits["熊貓"].passage == "pets.name: 熊猫\npets.tags: shy, 1.1"
    assert "Login" not in space.documents.read(hits["lemur"].document.id)
    assert space.documents.original(hits["walrus"].document.id) == (tmp_path / "a.txt").read_bytes()
    assert space.documents.add_folder(tmp_path).documents == report.documents


def test_update_embeds_only_changed_chunks_and_hides_document_until_ready(empty_server, tmp_path):
    embedder, path = WordEmbedder(), tmp_path / "guide.md"
    with Memory(home=empty_server.home, embedder=embedder, extract_entities=False) as memory:
        space = memory.space("s")
        path.write_text(GUIDE)
        document = space.documents.add(path=path)
        fact = space.facts.add("boat", "needs", "a check", sources=[space.documents.search("impeller")[0]])
        embedder.embedded_texts.clear()
        path.write_text("\n\n" + GUIDE.replace("impeller", "propeller"))

        pending_document = space.documents.update(document.id, wait=False)

        assert pending_document.state == "pending"
        assert space.documents.search("anchor") == []
        assert space.documents.search("anchor", "regex") == []

        [processed_document] = space.documents.process()

        assert (processed_document.id, processed_document.state) == (document.id, "ready")
        assert len(embedder.embedded_texts) == 1
        assert "propeller" in embedder.embedded_texts[0]
        assert space.documents.search("propeller")[0].first_line == 9
        assert space.documents.search("impeller", "keyword") == []
        assert fact not in space.facts.list()

        renamed_document = space.documents.update(document.id, title="Manual")

        assert renamed_document.title == "Manual"
        assert space.documents.search("propeller")[0].heading == "Manual › Boat guide › Engine"


def test_processing_failure_is_recorded_and_retry_completes_the_document(space, monkeypatch):
    def raise_os_error(*_):
        raise OSError("disk full")

    with monkeypatch.context() as patch:
        patch.setattr(document_processing, "_finish_processing", raise_os_error)
        with pytest.raises(Exception, match="disk full"):
            space.documents.add(GUIDE)

    [failed_document] = space.documents.list("failed")
    assert failed_document.reason
    assert space.recall("impeller").text == ""
    assert space.entities.list() == []

    retried_document = space.documents.retry(failed_document.id)

    assert retried_document.state == "ready"
    assert "impeller" in space.recall("impeller").text


def test_concurrent_adds_of_the_same_text_create_one_document(space):
    documents = run_in_threads(4, lambda _: space.documents.add(GUIDE))

    assert {(document.id, document.state) for document in documents} == {(documents[0].id, "ready")}
    assert len(space.documents.search("impeller", "regex")) == 1
    assert len(get_texts(space.search("impeller", 1))) == 1


def test_delete_leaves_no_orphan_node_and_keeps_the_source_file(space, server, tmp_path):
    def count_nodes():
        return server.run_query("MATCH (n) WHERE NOT n:Tombstone RETURN count(n)")

    path = tmp_path / "guide.md"
    path.write_text(GUIDE)
    initial_node_count = count_nodes()
    document = space.documents.add(path=path, agents=["default", "other"])

    deletion = space.documents.delete(document.id)

    assert deletion.deleted["entity"] >= 2
    assert count_nodes() == initial_node_count
    assert space.info().counts == {}
    assert path.read_text() == GUIDE
    assert space.documents.add(path=path).state == "ready"


@pytest.mark.parametrize(
    ("data", "expected_message"),
    [
        (b"word " * (MAX_DOCUMENT_BYTES // 5), "400,000 tokens"),
        (b"x" * (MAX_DOCUMENT_BYTES + 1), "8 MiB"),
        (b" \n", "no text"),
    ],
    ids=["tokens", "bytes", "empty"],
)
def test_oversized_or_empty_document_rejects_the_whole_batch(space, tmp_path, data, expected_message):
    (tmp_path / "big.txt").write_bytes(data)

    with pytest.raises(InputError, match=expected_message):
        space.documents.add_many([{"text": "fine"}, {"path": tmp_path / "big.txt"}])

    assert space.documents.list() == []


@pytest.mark.parametrize(
    ("pattern", "expected_message"), [("(", "not valid"), ("(a|aa)+$", "ran for more"), ("(a{999}){999}", "repeats")]
)
def test_invalid_or_slow_regex_raises_input_error(space, monkeypatch, pattern, expected_message):
    monkeypatch.setattr(pipeline, "REGEX_TIMEOUT_SECONDS", 0.2)
    space.documents.add("a" * 80 + "!")

    with pytest.raises(InputError, match=expected_message):
        space.documents.search(pattern, "regex")
