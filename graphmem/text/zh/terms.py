"""Chinese terms: characters and character bigrams, which need no word segmentation."""

import re

# Function words of one character. A bigram may contain one of them.
STOP_WORDS = frozenset(
    "的了吗呢吧啊呀哦嗯嘛啦着过是在和与及或也都就还很我你妳您他她它们这那哪什么怎个些有把被对从为之其而并"
)
RELATED_TERM_ENDINGS: tuple[tuple[str, str], ...] = ()
# Function words of several characters. No bigram overlaps one of them.
_STOP_PHRASE = re.compile("为什么|什么时候|什么|怎么样|怎么|如何|哪些|哪里|哪个|多少|是否|我们|你们|他们|她们")


def extract_run_terms(run: str) -> list[str]:
    """Return the characters and bigrams of `run` in text order, without those that are only function words."""
    terms = []
    for segment in _STOP_PHRASE.split(run):
        for index, character in enumerate(segment):
            if character not in STOP_WORDS:
                terms.append(character)
            bigram = segment[index : index + 2]
            if len(bigram) == 2 and "的" not in bigram and not STOP_WORDS.issuperset(bigram):
                terms.append(bigram)
    return terms
