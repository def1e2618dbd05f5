"""Packs ranked candidates into a token budget in priority order, and records why it omits the others."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from graphmem.recall.candidates import Candidate, ExcludedItems, RankedCandidate
from graphmem.recall.compiler import rendering
from graphmem.recall.compiler.excerpt import extract_excerpt
from graphmem.recall.compiler.formatting import ItemFormatter, rank_correction
from graphmem.recall.recipe import Recipe
from graphmem.records import Context, Omission
from graphmem.text.sentences import PASSAGE_TOKENS
from graphmem.text.tokens import TokenCounter, count_tokens

# The values of `Omission.reason`.
BELOW_THRESHOLD = "too weak a match"
OVER_BUDGET = "does not fit in the budget"
DUPLICATE = "repeats another item"
IN_PROMPT = "still visible in the chat"
EVENT_SOURCE_OVERLAP = "an event and its source messages tell the same"
OVER_ITEM_LIMIT = "over the recipe's count for its kind"

_ENTRY_OVERHEAD_TOKENS = 10  # approximately the cost of an entry's label and its share of the headings
_MAX_PENALIZED_TOKENS = 4 * PASSAGE_TOKENS
_MIN_EXCERPT_TOKENS = 24
_MIN_FIRST_PINNED_SHARE = 0.5
_MAX_NORMALIZED_CHARS = 2000  # of a text, for duplicate detection

type _DuplicateKey = tuple[str | None, str]  # an item's author and normalized text


@dataclass(frozen=True)
class _PackedItem:
    ranked: RankedCandidate
    text: str  # the candidate's text or an excerpt of it
    entry: rendering.Entry


class ContextCompiler:
    """Builds one context. Candidates that are added earlier have priority.

    `query_terms` position the excerpts. `excluded` items are omitted, because they are already in the prompt.
    """

    def __init__(
        self,
        token_budget: int,
        recipe: Recipe,
        formatter: ItemFormatter,
        token_counter: TokenCounter = count_tokens,
        query_terms: Collection[str] = (),
        excluded: ExcludedItems | None = None,
    ) -> None:
        self._token_budget = token_budget
        self._remaining_tokens = token_budget
        self._recipe = recipe
        self._formatter = formatter
        self._token_counter = token_counter
        self._query_terms = query_terms
        self._excluded = excluded or ExcludedItems()
        self._corrections: dict[str, Sequence[Candidate]] = {}
        self._packed: dict[str, _PackedItem] = {}
        self._omissions: dict[str, Omission] = {}
        self._heading_keys: set[tuple[str, ...]] = set()
        self._duplicate_keys: set[_DuplicateKey] = set()
        self._packed_source_uids: set[str] = set()  # the source messages of the packed events
        self._counts_by_kind: Counter[str] = Counter()

    def register_corrections(self, corrections: Mapping[str, Sequence[Candidate]]) -> None:
        """Record, by an item's uid, the facts that must be packed with it. Call this before adding the item."""
        self._corrections.update(corrections)

    def add_pinned_facts(self, facts: Sequence[Candidate]) -> None:
        """Add `facts` within the recipe's pinned share. The first may exceed it, so that a small budget has one."""
        for fact in facts:
            share = self._recipe.pinned_share
            if not self._packed:
                share = max(share, _MIN_FIRST_PINNED_SHARE)
            reserved_tokens = self._token_budget - int(self._token_budget * share)
            self._remaining_tokens -= reserved_tokens
            self.add_candidate(_rank_pinned_fact(fact), is_pinned=True)
            self._remaining_tokens += reserved_tokens

    def add_remaining_pinned_facts(self, facts: Sequence[Candidate]) -> None:
        """Add those of `facts` that did not fit in the pinned share, within the rest of the budget."""
        for fact in facts:
            self.add_candidate(_rank_pinned_fact(fact), is_pinned=True)

    def add_ranking(self, ranking: Iterable[RankedCandidate]) -> None:
        """Add the candidates by score, with a length penalty: a shorter one leaves more tokens for others."""
        token_cost = self._recipe.token_cost

        def compute_priority(ranked: RankedCandidate) -> float:
            tokens = min(ranked.candidate.tokens, _MAX_PENALIZED_TOKENS) + _ENTRY_OVERHEAD_TOKENS
            return ranked.score - token_cost * math.log(tokens)

        for ranked in sorted(ranking, key=compute_priority, reverse=True):
            if not ranked.below_threshold:
                self.add_candidate(ranked)
            elif ranked.candidate.uid not in self._packed:
                self._record_omission(ranked.candidate, BELOW_THRESHOLD)

    def add_candidate(self, ranked: RankedCandidate, *, is_pinned: bool = False) -> None:
        """Pack the candidate whole or as an excerpt, or else record why it is omitted."""
        candidate = ranked.candidate
        if candidate.uid in self._packed:
            return
        if candidate in self._excluded:
            self._record_omission(candidate, IN_PROMPT)
        elif self._is_known_too_long(candidate) and not self._allows_excerpt(candidate):
            self._record_omission(candidate, OVER_BUDGET)
        elif _get_duplicate_key(candidate) in self._duplicate_keys:
            self._record_omission(candidate, DUPLICATE)
        elif self._overlaps_packed_item(candidate):
            self._record_omission(candidate, EVENT_SOURCE_OVERLAP)
        elif not is_pinned and 0 < self._recipe.get_item_limit(candidate.kind) <= self._counts_by_kind[candidate.kind]:
            self._record_omission(candidate, OVER_ITEM_LIMIT)
        elif not (self._try_add(ranked, candidate.text) or self._try_add_excerpt(ranked)):
            self._record_omission(candidate, OVER_BUDGET)

    def get_packed_candidates(self, kind: str) -> list[Candidate]:
        return [item.ranked.candidate for item in self._packed.values() if item.ranked.candidate.kind == kind]

    def build_context(self) -> Context:
        """Render the context, removing the most recently added items until it fits in the budget.

        The entries were counted separately, and a token counter may give a higher count for their concatenation.
        """
        while True:
            packed_items = sorted(self._packed.values(), key=lambda item: rendering.get_sort_key(item.entry))
            text = rendering.render_context([item.entry for item in packed_items])
            token_count = self._token_counter(text) if text else 0
            if token_count <= self._token_budget:
                items = tuple(self._formatter.build_item(item.ranked, item.text) for item in packed_items)
                return Context(text, token_count, items, tuple(self._omissions.values()))
            _, last_item = self._packed.popitem()
            self._record_omission(last_item.ranked.candidate, OVER_BUDGET)

    def _try_add(self, ranked: RankedCandidate, text: str) -> bool:
        """Pack the candidate as `text` together with its corrections, or pack nothing. Return whether they fit."""
        candidate = ranked.candidate
        if text is candidate.text and self._is_known_too_long(candidate):
            return False
        corrections = {
            fact.uid: fact for fact in self._corrections.get(candidate.uid, ()) if fact.uid not in self._packed
        }
        new_items = [
            _PackedItem(rank_correction(fact, ranked), fact.text, self._formatter.build_entry(fact, fact.text))
            for fact in corrections.values()
        ]
        new_items.append(_PackedItem(ranked, text, self._formatter.build_entry(candidate, text)))

        headings: dict[tuple[str, ...], str] = {}
        for item in new_items:
            headings[(item.entry.kind,)] = rendering.render_section_heading(item.entry.kind)
            headings[item.entry.kind, item.entry.group] = rendering.render_group_heading(item.entry.group)
        new_lines = [heading for key, heading in headings.items() if key not in self._heading_keys]
        new_lines += [rendering.render_entry(item.entry) for item in new_items]
        token_count = self._token_counter("".join(new_lines))
        if token_count > self._remaining_tokens:
            return False

        self._remaining_tokens -= token_count
        self._heading_keys.update(headings)
        self._packed_source_uids.update(candidate.source_uids or ())
        for item in new_items:
            packed_candidate = item.ranked.candidate
            self._packed[packed_candidate.uid] = item
            self._duplicate_keys.add(_get_duplicate_key(packed_candidate))
            self._counts_by_kind[packed_candidate.kind] += 1
            self._omissions.pop(packed_candidate.uid, None)
        return True

    def _try_add_excerpt(self, ranked: RankedCandidate) -> bool:
        """Try excerpts, each two thirds as long as the last, until one fits. Return whether one did."""
        if not self._allows_excerpt(ranked.candidate):
            return False
        max_tokens = PASSAGE_TOKENS if self._has_non_fact_items() else max(PASSAGE_TOKENS, self._token_budget // 2)
        excerpt_tokens = min(self._remaining_tokens - 2 * _ENTRY_OVERHEAD_TOKENS, max_tokens)
        while excerpt_tokens >= _MIN_EXCERPT_TOKENS:
            excerpt = extract_excerpt(ranked.candidate.text, self._query_terms, ranked.passage_offset, excerpt_tokens)
            if self._try_add(ranked, excerpt):
                return True
            excerpt_tokens = excerpt_tokens * 2 // 3
        return False

    def _overlaps_packed_item(self, candidate: Candidate) -> bool:
        """Return whether `candidate` is a source of a packed event, or an event with a packed source."""
        is_packed_source = candidate.uid in self._packed_source_uids
        return is_packed_source or not self._packed.keys().isdisjoint(candidate.source_uids or ())

    def _is_known_too_long(self, candidate: Candidate) -> bool:
        """Return whether the stored token count shows that the text cannot fit. It is valid only for `count_tokens`."""
        return self._token_counter is count_tokens and candidate.tokens >= self._remaining_tokens

    def _allows_excerpt(self, candidate: Candidate) -> bool:
        """Return whether the text may be cut: if it is long or only facts are packed, but never an event or fact."""
        return candidate.kind not in ("event", "fact") and (
            candidate.tokens > PASSAGE_TOKENS or not self._has_non_fact_items()
        )

    def _has_non_fact_items(self) -> bool:
        return len(self._packed) > self._counts_by_kind["fact"]

    def _record_omission(self, candidate: Candidate, reason: str) -> None:
        self._omissions[candidate.uid] = Omission(candidate.id, candidate.kind, reason)


def _rank_pinned_fact(fact: Candidate) -> RankedCandidate:
    return RankedCandidate(fact, 0.0, lambda: "is pinned")


def _get_duplicate_key(candidate: Candidate) -> _DuplicateKey:
    """Return a key that is equal for two items with the same author and text, ignoring case and spacing."""
    if candidate.subject is None:
        author = candidate.speaker or candidate.label or candidate.role
    else:  # one value may be true in two separate intervals
        author = f"{candidate.subject.uid}{candidate.until_ms}"
    normalized_start = " ".join(candidate.text[:_MAX_NORMALIZED_CHARS].casefold().split())
    return author, normalized_start + candidate.text[_MAX_NORMALIZED_CHARS:]
