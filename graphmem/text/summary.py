"""Extractive summaries and keywords, computed without a model."""

import math
from collections import Counter

import regex

from graphmem.text.normalization import HAN_CHARACTER, simplify_chinese
from graphmem.text.sentences import split_bounded_sentences, split_sentences
from graphmem.text.terms import STOP_CHARACTERS, extract_terms
from graphmem.text.tokens import count_tokens, get_frequency_rank

SUMMARY_TOKENS = 90

_MAX_KEYWORDS = 8
_MAX_INPUT_CHARS = 200_000  # a longer text is sampled at even intervals
_SAMPLE_COUNT = 20
_LENGTH_SMOOTHING_TOKENS = 5

# A word's rarity is log(rank / _RANK_SCALE). The bounds on its frequency rank keep that positive and finite.
_RANK_SCALE = 300
_MIN_RANK = 400
_MAX_RANK = 200_000

_WORD_OR_HAN_RUN = regex.compile(r"[\p{L}--\p{Han}][\p{L}\p{N}--\p{Han}]{2,40}|\p{Han}+", regex.V1)
_MARKUP_PREFIX = regex.compile(r"[#|<]|```|---")


def extract_keywords(text: str) -> list[str]:
    """Return the words that are frequent in `text` and rare in general, in descending order of score."""
    counts_by_term: Counter[str] = Counter()
    words_by_term: dict[str, str] = {}
    for word in _split_words(_sample_text(text)):
        if terms := extract_terms(word):
            term = max(terms, key=len)
            counts_by_term[term] += 1
            words_by_term.setdefault(term, word)
    ranked_terms = sorted(
        counts_by_term, key=lambda term: _score_keyword(words_by_term[term], counts_by_term[term]), reverse=True
    )
    return [words_by_term[term] for term in ranked_terms[:_MAX_KEYWORDS]]


def extract_summary(text: str) -> str:
    """Return whole sentences of `text`, in their original order, of about `SUMMARY_TOKENS` in total."""
    sample = _sample_text(text)
    spans = (span for span, _ in split_bounded_sentences(sample, SUMMARY_TOKENS))
    sentences = [sentence for span in spans if (sentence := " ".join(span.get_text(sample).split()))]
    prose_sentences = [sentence for sentence in sentences if not _MARKUP_PREFIX.match(sentence)]
    return " ".join(_select_sentences(prose_sentences or sentences))


def _score_keyword(word: str, occurrence_count: int) -> float:
    """Return a TF-IDF score in which the frequency rank of `word` substitutes for its document frequency."""
    rank = min(get_frequency_rank(simplify_chinese(word)), get_frequency_rank(" " + word.lower()), _MAX_RANK)
    rarity = math.log(max(rank, _MIN_RANK) / _RANK_SCALE)
    return (1 + math.log(occurrence_count)) * rarity


def _select_sentences(sentences: list[str]) -> list[str]:
    """Select the first sentence, then greedily those that cover the most repeated terms relative to their length."""
    if not sentences:
        return []
    term_sets = [set(extract_terms(sentence)) for sentence in sentences]
    token_counts = [count_tokens(sentence) for sentence in sentences]
    sentence_counts_by_term = Counter(term for terms in term_sets for term in terms)
    term_weights = {term: math.log(count) for term, count in sentence_counts_by_term.items()}

    def compute_gain(index: int) -> float:
        uncovered_weight = sum(term_weights[term] for term in term_sets[index])
        return uncovered_weight / math.sqrt(token_counts[index] + _LENGTH_SMOOTHING_TOKENS)

    selected_indexes = []
    remaining_tokens = SUMMARY_TOKENS
    best_index: int | None = 0
    while best_index is not None:
        selected_indexes.append(best_index)
        remaining_tokens -= token_counts[best_index]
        term_weights.update(dict.fromkeys(term_sets[best_index], 0.0))  # a covered term adds no further gain
        gains = {
            index: gain
            for index, token_count in enumerate(token_counts)
            if token_count <= remaining_tokens and (gain := compute_gain(index)) > 0
        }
        best_index = max(gains, key=gains.__getitem__, default=None)
    return [sentences[index] for index in sorted(selected_indexes)]


def _sample_text(text: str) -> str:
    """Return `text`, or evenly spaced excerpts of it if it is longer than `_MAX_INPUT_CHARS`."""
    if len(text) <= _MAX_INPUT_CHARS:
        return text
    excerpts = []
    for offset in range(0, len(text), len(text) // _SAMPLE_COUNT):
        excerpt = text[offset : offset + _MAX_INPUT_CHARS // _SAMPLE_COUNT]
        # Drop the sentences that the excerpt's boundaries may have truncated, unless nothing would remain.
        sentences = split_sentences(excerpt)
        start = sentences[0].end if offset > 0 else 0
        excerpts.append(excerpt[start : sentences[-1].start] or excerpt)
    return "\n\n".join(excerpts)


def _split_words(text: str) -> list[str]:
    """Return the keyword candidates. Han text has no spaces, so its words are the bigrams that are single tokens."""
    words = []
    for run in _WORD_OR_HAN_RUN.findall(text):
        if not HAN_CHARACTER.match(run):
            words.append(run)
            continue
        simplified_run = simplify_chinese(run)
        for start in range(len(run) - 1):
            bigram = simplified_run[start : start + 2]
            if STOP_CHARACTERS.isdisjoint(bigram) and get_frequency_rank(bigram) < math.inf:
                words.append(run[start : start + 2])
    return words
