import pytest

from graphmem import settings
from graphmem.inference.statements import statements


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I moved to Bergen last year.", [("lives in", "Bergen")]),
        ("I had dinner with my sister Lin.", [("sister", "Lin")]),
        ("I'm allergic to peanuts and I work as a nurse.", [("allergic to", "peanuts"), ("works as", "nurse")]),
        ("You can call me Kit.", [("alias", "Kit")]),
        ("我對花生過敏", [("过敏", "花生")]),
        ("對了，我搬到卑爾根了。我妹妹叫小林。", [("住在", "卑爾根"), ("妹妹", "小林")]),
        *(
            (text, [])
            for text in [
                "Do I live in Bergen?",
                "I don't live in Bergen.",
                "I never moved to Bergen.",
                "I wish I lived in Bergen.",
                "I would love to live in Bergen.",
                "I lived in Bergen as a child.",
                'She wrote "I live in Bergen" on the card.',
                "Tom thinks I live in Bergen.",
                "I love that idea!",
                "我不住在台北。",
                "我對花生過敏嗎？",
                "我想搬到台南。",
                "他說：「我住在台北」",
            ]
        ),
    ],
)
def test_only_first_person_assertions_yield_statements(text, expected):
    assert statements([text], settings.load_settings({}).cache) == [expected]
