"""Notices and progress bars. They go to standard error, so that standard output contains only results."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def print_notice(message: str) -> None:
    print(f"graphmem: {message}", file=sys.stderr, flush=True)


@contextmanager
def show_progress(title: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Show a progress bar if standard error is a terminal, and yield a callback that advances it by an increment.

    The bar shows a percentage of `total`, or a running count if `total` is None or 0.
    """
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    amount_template = "{task.percentage:.0f}%" if total else "{task.fields[count_text]}"
    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn(amount_template),
        TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as progress:
        task_id = progress.add_task(title, total=total, count_text="")

        def advance_progress(increment: int) -> None:
            completed_count = progress.tasks[0].completed + increment
            progress.update(task_id, advance=increment, count_text=f"{completed_count:,.0f}")

        yield advance_progress
