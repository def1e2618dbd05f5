"""What graphmem has written to one file, in all of its revisions. It has ids and digests, and no text. Does no I/O."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import msgspec

from graphmem.store.ids import compute_digest

_REVISION_HEX_DIGITS = 8


class ItemDigests(NamedTuple):
    text: str
    heading: str  # the nearest heading above the item


class WrittenItem(msgspec.Struct, omit_defaults=True):
    """A fact's line or an event's entry. The field names are part of the stored format."""

    texts: list[str]  # the digest of each text written under this id, newest last
    added: int  # the index of the revision that last added the item
    removed: int | None = None  # the index of the first later revision without it
    headings: list[str] = []  # the digest of each heading that it was under; empty if unknown
    applied_edit: str | None = None  # the digest of the last edit that was stored, which an editor may save again
    dismissed: bool = False  # the user has removed the event's entry, so it is not written again

    def is_in_revision(self, index: int) -> bool:
        return self.added <= index and not self.is_removed_by(index)

    def is_removed_by(self, index: int | None) -> bool:
        return index is not None and self.removed is not None and self.removed <= index


class FileHistory(msgspec.Struct, omit_defaults=True):
    """The field names are part of the stored format."""

    revisions: list[int | None] = []  # the number in each revision's marker, oldest first
    items: dict[str, WrittenItem] = {}  # by uid, including the items that have since been deleted
    generated: set[str] = set()  # the digests of generated text that has no id: headings, and a diary's blocks
    content_digest: str | None = None  # the diary that was last written
    checksum: str | None = None  # the file's text and the store's content when they last agreed

    def find_revision_index(self, revision: int | None) -> int | None:
        """Return None unless graphmem wrote `revision` to this file."""
        if revision is None or revision not in self.revisions:
            return None
        return len(self.revisions) - 1 - self.revisions[::-1].index(revision)

    def list_expected_uids(self, revision_index: int | None) -> list[str]:
        """Return the uids that a revision had, or the latest revision if `revision_index` is None."""
        index = len(self.revisions) - 1 if revision_index is None else revision_index
        return [uid for uid, item in self.items.items() if item.is_in_revision(index)]

    def add_revision(self, digests_by_uid: Mapping[str, ItemDigests]) -> int | None:
        """Record the items that the file will have, and return its revision number; None if it never had an item."""
        index, is_changed = len(self.revisions), bool(self.revisions) and self.revisions[-1] is None
        for uid, item in self.items.items():
            if uid not in digests_by_uid and item.removed is None:
                item.removed, is_changed = index, True
        for uid, digests in digests_by_uid.items():
            item = self.items.setdefault(uid, WrittenItem([], added=index, removed=index))
            if item.removed is not None:
                item.added, item.removed, item.dismissed, is_changed = index, None, False, True
            if item.texts[-1:] != [digests.text]:
                item.texts, is_changed = [*(text for text in item.texts if text != digests.text), digests.text], True
            if digests.heading not in item.headings:
                item.headings.append(digests.heading)
        if is_changed:
            # A counter would repeat its numbers after a restore or an erase, for different items.
            digest = compute_digest(self.revisions[-1:], digests_by_uid)
            self.revisions.append(int(digest[:_REVISION_HEX_DIGITS], 16))
        return self.revisions[-1] if self.revisions else None


class UnmarkedItemIndex:
    """Finds the ids of items that have lost their markers, in a file of the revision at `revision_index`."""

    def __init__(self, history: FileHistory, revision_index: int | None) -> None:
        self._items = history.items
        self._uids_by_text: defaultdict[str, list[str]] = defaultdict(list)
        for uid, item in history.items.items():
            # If the item had already left the file, the same text is there because the user typed it.
            if not item.is_removed_by(revision_index):
                for text_digest in item.texts:
                    self._uids_by_text[text_digest].append(uid)

    def find_uids(self, text_digests: Iterable[str], heading_digest: str, excluded_uids: Collection[str]) -> list[str]:
        uids = dict.fromkeys(uid for digest in text_digests for uid in self._uids_by_text.get(digest, ()))
        return [
            uid
            for uid in uids
            if uid not in excluded_uids and heading_digest in (self._items[uid].headings or [heading_digest])
        ]
