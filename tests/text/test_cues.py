import pytest

from graphmem.text import cues


@pytest.mark.parametrize("text", ["Hi, where is my key?", "Who am I?", "你好，我住哪裡？", "nice restaurants", "🐈"])
def test_text_with_question_or_content_is_not_small_talk(text):
    assert not cues.is_small_talk(text)


def test_first_person_pronouns_are_counted_across_languages():
    assert cues.count_first_person_pronouns("i think 我的猫 likes my sofa") == 3
