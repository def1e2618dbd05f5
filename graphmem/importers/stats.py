"""The counters of an import in progress."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from graphmem.records import IngestReport

MAX_PREVIEW_CHARS = 200
_MAX_PREVIEW_LINES = 5
_MAX_PROBLEMS = 1000


@dataclass
class ImportStats:
    on_progress: Callable[[int], None] = lambda _: None  # receives the number of records in each finished batch
    current_file: str = ""  # set only if the source is a directory or a zip archive
    added_count: int = 0
    duplicate_count: int = 0
    rejected_count: int = 0
    formats: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    preview: list[str] = field(default_factory=list)

    @property
    def record_count(self) -> int:
        return self.added_count + self.duplicate_count + self.rejected_count

    def reject_record(self, location: str, problem: object) -> None:
        self.rejected_count += 1
        if len(self.problems) < _MAX_PROBLEMS:
            self.problems.append(": ".join(filter(None, [self.current_file, location, str(problem)])))

    def count_batch(self, added_texts: Sequence[str], duplicate_count: int) -> None:
        """Count a finished batch. `added_texts` has the preview text of each new item."""
        self.added_count += len(added_texts)
        self.duplicate_count += duplicate_count
        for text in added_texts[: _MAX_PREVIEW_LINES - len(self.preview)]:
            self.preview.append(" ".join(text[:MAX_PREVIEW_CHARS].split()))
        self.on_progress(len(added_texts) + duplicate_count)

    def build_report(self) -> IngestReport:
        return IngestReport(
            added=self.added_count,
            known=self.duplicate_count,
            problems=tuple(self.problems),
            left_out=self.rejected_count,
            formats=tuple(dict.fromkeys(self.formats)),
            preview=tuple(self.preview),
        )
