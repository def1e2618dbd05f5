"""The `recall` command."""

from collections import Counter
from typing import TYPE_CHECKING, Any

import click

from graphmem.cli.context import build_empty_message
from graphmem.cli.options import include_option, json_option, pass_space
from graphmem.cli.output import format_count, format_preview, print_json, print_line, print_table
from graphmem.records import Context

if TYPE_CHECKING:
    from graphmem.api.memory.space import Space


@click.command()
@click.argument("query")
@pass_space()
@click.option("--budget", type=click.IntRange(0), help="The maximum number of tokens.  [default: from the recipe]")
@click.option("--now", help='The reference time for relative dates such as "yesterday".')
@click.option("--recipe", help="A recipe name, or a .toml file.")
@click.option("--session", help="Recall only what this session's speakers may hear.")
@click.option("--speaker", help='The person that "I" refers to. Only what they may hear is recalled.')
@include_option
@click.option("--explain", is_flag=True, help="Show why each item was included, and why others were omitted.")
@click.option("--cypher", is_flag=True, help="Print the query that draws the hits and their paths in Neo4j Browser.")
@json_option
def recall(space: Space, query: str, explain: bool, cypher: bool, as_json: bool, **recall_options: Any) -> None:
    """Print the memories that are relevant to QUERY."""
    context = space.recall(query, **recall_options)
    if as_json:
        fields = dict(vars(context))
        if cypher:
            fields["cypher"] = context.cypher
        print_json(fields)
    elif cypher:
        if explain:
            print_context(context, explain=True)
            print_line("")
        print_line(context.cypher)
    else:
        print_context(context, explain=explain)
    if not context.items:
        print_line(build_empty_message(space, "Nothing was recalled"), err=True)


def print_context(context: Context, *, explain: bool) -> None:
    """Print the text of `context` and, if `explain` is true, each item's score and the reasons for omissions."""
    if context.text:
        print_line(context.text)
    if not explain:
        return
    if context.items:
        print_line("")
        ranked_items = sorted(context.items, key=lambda item: -item.score)
        rows = ([item.score, format_preview(item.text), item.why] for item in ranked_items)
        print_table(["score", "item", "why"], rows)
    counts_by_reason = Counter(omission.reason for omission in context.omitted)
    omission_summary = "; ".join(f"{count} ({reason})" for reason, count in counts_by_reason.most_common())
    print_line(f"\n{format_count(context.tokens, 'token')}. Omitted: {omission_summary or 'nothing'}.")
