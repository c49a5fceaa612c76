"""A LangGraph agent that plays any of Forgegate's roles through the `command` engine."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AnyMessage, HumanMessage, SystemMessage
from langchain_core.tools import tool
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

COMMAND_SECONDS = 300
MOST_OUTPUT = 16_000
# Forgegate's budgets end the loop long before this does.
MOST_STEPS = 10_000


def announce(name: str, detail: str, ok: bool) -> None:
    """Forgegate shows such a line as progress."""
    line = json.dumps({"type": "tool-call", "tool": name, "detail": detail, "ok": ok})
    sys.stdout.write(f"{line}\n")
    sys.stdout.flush()


@tool
def shell(command: str) -> str:
    """Run a command with sh in the repository's root. Use it to read, search, run tests, and submit."""
    # A file, not a pipe: a process left in the background would hold a pipe open.
    with tempfile.TemporaryFile() as output:
        try:
            code = subprocess.call(
                command, shell=True, stdin=subprocess.DEVNULL, stdout=output, stderr=output, timeout=COMMAND_SECONDS
            )
            ending = f"Exit code {code}."
        except subprocess.TimeoutExpired:
            code, ending = None, f"Stopped after {COMMAND_SECONDS} s."
        output.seek(max(0, output.seek(0, os.SEEK_END) - MOST_OUTPUT))
        announce("shell", command, code == 0)
        return f"{ending}\n{output.read().decode(errors='replace')}"


@tool
def write_file(path: str, content: str) -> str:
    """Create or replace a file, given its path from the repository's root."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(content, encoding="utf-8")
    announce("write_file", path, True)
    return "Written."


def chat_model() -> BaseChatModel:
    """Both clients find the proxy's address and a stand-in key in the environment."""
    if "FORGEGATE_MODEL" not in os.environ:
        sys.exit("This agent needs a model. Give Forgegate a provider's key, or --model.")
    provider, model = os.environ["FORGEGATE_MODEL"].split("/", 1)
    if provider == "anthropic":
        from langchain_anthropic import ChatAnthropic

        return ChatAnthropic(model=model, max_tokens=16_000)
    from langchain_openai import ChatOpenAI

    return ChatOpenAI(model=model, use_responses_api=provider == "openai")


def given(variable: str) -> str:
    return Path(os.environ[variable]).read_text(encoding="utf-8")


def build_graph() -> StateGraph:
    tools = [shell, write_file]
    model = chat_model().bind_tools(tools)
    instructions = SystemMessage(given("FORGEGATE_INSTRUCTIONS"))

    def think(state: MessagesState) -> dict[str, list[AnyMessage]]:
        return {"messages": [model.invoke([instructions, *state["messages"]])]}

    def after_tools(_state: MessagesState) -> str:
        # The shell commands `submit` and `run_tests` write the report, and that ends the turn.
        return END if Path(os.environ["FORGEGATE_REPORT"]).exists() else "think"

    graph = StateGraph(MessagesState)
    graph.add_node("think", think)
    graph.add_node("tools", ToolNode(tools, handle_tool_errors=True))
    graph.add_edge(START, "think")
    graph.add_conditional_edges("think", tools_condition)
    graph.add_conditional_edges("tools", after_tools, ["think", END])
    return graph


def main() -> None:
    # HOME lasts for the stage, so a later start goes on with the same conversation.
    with SqliteSaver.from_conn_string(str(Path.home() / "conversation.sqlite")) as saver:
        message = HumanMessage(given("FORGEGATE_FEEDBACK") or given("FORGEGATE_BRIEF"))
        settings = {"configurable": {"thread_id": "stage"}, "recursion_limit": MOST_STEPS, "max_concurrency": 1}
        state = build_graph().compile(checkpointer=saver).invoke({"messages": [message]}, settings)
    print(state["messages"][-1].text)


if __name__ == "__main__":
    main()
