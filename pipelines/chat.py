"""An example chat loop that combines recall, tools, drafts and history.

usage: GRAPHMEM_LLM_URL=http://localhost:8080/v1 GRAPHMEM_LLM_MODEL=... python pipelines/chat.py [SPACE]
"""

import sys
from typing import Any

import urllib3

from graphmem import Memory, Space
from graphmem.settings import Settings

type ChatMessage = dict[str, Any]

SESSION_NAME = "chat"
WINDOW_TOKENS = 8000
RESERVE_TOKENS = 3000  # for the recalled context, the tool schemas and the reply
RECALL_TOKEN_BUDGET = 600
MAX_TOOL_ROUNDS = 4
LLM_TIMEOUT_SECONDS = 300


def request_completion(
    settings: Settings, messages: list[ChatMessage], tool_schemas: list[dict[str, Any]]
) -> ChatMessage:
    """Return the LLM's next message. Empty fields other than `content` are removed from it."""
    body: dict[str, Any] = {"model": settings.llm_model, "messages": messages}
    if tool_schemas:
        body["tools"] = tool_schemas
    response = urllib3.request(
        "POST",
        f"{settings.llm_url}/chat/completions",
        json=body,
        headers={"Authorization": f"Bearer {settings.llm_api_key}"},
        timeout=LLM_TIMEOUT_SECONDS,
    )
    if response.status != 200:
        sys.exit(f"The LLM returned HTTP status {response.status}. Check GRAPHMEM_LLM_URL and GRAPHMEM_LLM_MODEL.")
    message = response.json()["choices"][0]["message"]
    return {key: value for key, value in message.items() if value or key == "content"}


def run_turn(settings: Settings, space: Space, user_text: str) -> str:
    """Store `user_text`, generate and store a reply, and return the reply's text."""
    [user_message] = space.add({"role": "user", "content": user_text}, SESSION_NAME)
    history = space.history(SESSION_NAME, window=WINDOW_TOKENS, reserve=RESERVE_TOKENS)
    context = space.recall(user_text, budget=RECALL_TOKEN_BUDGET, session=SESSION_NAME, visible=history)
    tools = space.tools(SESSION_NAME)
    system_message = {"role": "system", "content": f"{tools.instructions}\n\nWhat you remember:\n{context.text}"}

    new_messages: list[ChatMessage] = []
    for round_index in range(MAX_TOOL_ROUNDS + 1):
        # The last request offers no tools, so the LLM must reply with text.
        tool_schemas = tools.schemas if round_index < MAX_TOOL_ROUNDS else []
        reply = request_completion(settings, [system_message, *history, *new_messages], tool_schemas)
        new_messages.append(reply)
        if "tool_calls" not in reply:
            break
        for tool_call in reply["tool_calls"]:
            result = tools.call(tool_call["function"]["name"], tool_call["function"]["arguments"])
            new_messages.append({"role": "tool", "tool_call_id": tool_call["id"], "content": result})

    # The tools' drafts commit with the reply, so they are discarded if a request fails.
    space.add(new_messages, SESSION_NAME, reply_to=user_message, commit=tools)
    return str(reply["content"])


def main() -> None:
    with Memory() as memory:
        if not memory.settings.llm_url:
            sys.exit(__doc__)
        memory.start_worker()
        space = memory.space(sys.argv[1] if len(sys.argv) > 1 else "chat")
        print("Type a message. End with Ctrl-D.", file=sys.stderr)
        for line in sys.stdin:
            if user_text := line.strip():
                print(run_turn(memory.settings, space, user_text), flush=True)


if __name__ == "__main__":
    main()
