"""Reads workspace files, and changes them as editors and formatters do."""

import re
import textwrap


def read_all_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def count_files_containing(directory, marker):
    return sum(marker in data for data in read_all_files(directory).values())


def replace_in_file(path, old_text, new_text):
    assert old_text.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old_text.encode(), new_text.encode()))


def list_fact_values(space, **filters):
    return sorted(fact.value for fact in space.facts.list(**filters))


def remove_lines(text, *words):
    return "".join(line for line in text.splitlines(True) if not any(word in line for word in words))


def remove_comments(text):
    return re.sub(r" ?<!--.*?-->", "", text, flags=re.DOTALL)


def wrap_lines(text, width=30, indentation="  "):
    """Wrap every line at spaces, as a text editor does, even inside a heading or a comment."""
    options = {"break_long_words": False, "break_on_hyphens": False}
    return "".join(
        textwrap.fill(line, width, subsequent_indent=indentation * line.startswith("- "), **options) + "\n"
        for line in text.splitlines()
    )
