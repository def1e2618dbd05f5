"""Renders the diaries as files in dailynotes/. Does no I/O."""

from collections.abc import Iterator, Sequence, Set

from graphmem.records import Diary
from graphmem.store.ids import compute_digest
from graphmem.workspace import legacy
from graphmem.workspace.blocks import Block, MarkdownFile, get_separator_lines
from graphmem.workspace.directory import DIARY_DIRECTORY
from graphmem.workspace.history import FileHistory

_MAX_FILE_CHARS = 8000
_TITLE_LINE_COUNT = 2  # the title and the blank line after it


def split_into_files(diary: Diary) -> dict[str, list[str]]:
    """Return the diary's lines by file name. A long diary is split into several files, at line boundaries."""
    title, *body_lines = diary.text.splitlines()
    file_lines = [title]
    lines_by_file = {f"{DIARY_DIRECTORY}/{diary.day}.md": file_lines}
    for line in body_lines:
        if len(file_lines) > _TITLE_LINE_COUNT and sum(map(len, file_lines)) + len(line) > _MAX_FILE_CHARS:
            part_number = len(lines_by_file) + 1
            file_lines = [f"{title} ({part_number})", ""]
            lines_by_file[f"{DIARY_DIRECTORY}/{diary.day}-{part_number}.md"] = file_lines
        file_lines.append(line)
    return lines_by_file


def compute_content_digest(diary_lines: Sequence[str]) -> str:
    return compute_digest([legacy.compute_line_digest(line) for line in diary_lines])


def compute_block_digests(diary_lines: Sequence[str]) -> set[str]:
    blocks = MarkdownFile("\n".join(diary_lines)).blocks
    return {digest for block in blocks if block.kind != "blank" for digest in _compute_digests(block)}


def is_up_to_date(text: str | None, diary_lines: Sequence[str], history: FileHistory) -> bool:
    """Return whether the diary is as last written, and `text` has nothing from an earlier version of it."""
    if text is None or history.content_digest != compute_content_digest(diary_lines):
        return False
    current_digests = compute_block_digests(diary_lines)
    return all(
        not current_digests.isdisjoint(_compute_digests(block))
        for block, is_generated in _classify_blocks(MarkdownFile(text), history.generated)
        if is_generated
    )


def render_diary(text: str | None, diary_lines: Sequence[str], history: FileHistory) -> str:
    """Return `text` with the blocks that graphmem has ever written to it replaced by `diary_lines`.

    The user's blocks are kept; those that were between generated blocks move to after `diary_lines`.
    """
    file = MarkdownFile(text)
    blocks = list(_classify_blocks(file, history.generated | compute_block_digests(diary_lines)))
    generated_indexes = [index for index, (_, is_generated) in enumerate(blocks) if is_generated]
    start, end = (generated_indexes[0], generated_indexes[-1] + 1) if generated_indexes else (len(blocks), len(blocks))
    lines = [line for block, _ in blocks[:start] for line in block.lines]
    if diary_lines:
        lines += [*([] if generated_indexes else get_separator_lines(lines)), *diary_lines]
    follows_note = False
    for block, is_generated in blocks[start:end]:
        is_note = not is_generated and block.kind != "blank"
        if is_note:
            lines += [*([] if follows_note else get_separator_lines(lines)), *block.lines]
        follows_note = is_note
    return file.join_lines([*lines, *(line for block, _ in blocks[end:] for line in block.lines)])


def _classify_blocks(file: MarkdownFile, generated_digests: Set[str]) -> Iterator[tuple[Block, bool]]:
    """Yield each block with whether it is generated. A paragraph that the user has added lines to is split."""

    def is_generated(block: Block) -> bool:
        return block.kind != "blank" and not generated_digests.isdisjoint(_compute_digests(block))

    for block in file.blocks:
        head, remainder = next((split for split in block.iter_splits() if is_generated(split[0])), (None, block))
        if head:
            yield head, True
        for line in remainder.lines if remainder else ():
            line_block = Block("blank" if block.kind == "blank" else "paragraph", [line])
            yield line_block, is_generated(line_block)


def _compute_digests(block: Block) -> tuple[str, ...]:
    return block.digest, block.literal_digest, legacy.compute_line_digest(" ".join(block.lines))
