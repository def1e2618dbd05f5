import pytest

from graphmem.errors import InputError
from graphmem.graph.documents.regex_search import compile_pattern


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        (
            r"\d{4}-\d{2}-\d{2} \d{2}:\d{2}:\d{2} [0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}",
            "2026-06-01 09:05:00 3f2b8c1e-0d4a-4b7e-9c55-1a2b3c4d5e6f",
        ),
        ("(ab){99}(cd){99}(ef){99}", "ab" * 99 + "cd" * 99 + "ef" * 99),
        ("a{999}|b{999}|c{999}", "b" * 999),
        (r"\{999999\}[{999999}]", "{999999}9"),
        ("(a{1,999}){1,999}", "aaa"),
        (r"(?V1)[\w--\d]{3}(?i)\p{Han}{2}\X(?:cat){e<=1}", "abc烏龍écut"),
    ],
    ids=["timestamp and uuid", "groups", "alternatives", "literal braces", "maximum counts", "extended syntax"],
)
def test_pattern_that_compiles_to_few_nodes_is_accepted(pattern, text):
    assert compile_pattern(pattern).fullmatch(text)


@pytest.mark.parametrize(
    "pattern",
    [
        "(a{999}){999}",
        "a{99999}b{99999}c{99999}",
        "(?:" + "[ab]c" * 100 + "){9000}",
        "(?:" * 20 + "ab" + ")+" * 20,
        "(?x)(a{9 9 9}) # )\n {9 9 9}",
        "(a{999}[)])(?#comment){999}",
        "(?V1)(a{999}[[a])]){999}",
        "(?=(?>b|(a{999}?))){999}+",
    ],
    ids=["nested", "sequential", "long body", "nested plus", "verbose", "comment", "nested set", "lookahead"],
)
def test_pattern_that_compiles_to_many_nodes_is_rejected(pattern):
    with pytest.raises(InputError, match="repeats expand"):
        compile_pattern(pattern)
