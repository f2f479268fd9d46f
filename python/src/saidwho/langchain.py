"""LangChain and LangGraph.

    agent = create_agent(model, tools, middleware=[GuardMiddleware(guard)], checkpointer=...)
    graph.add_node("tools", tool_node(tools, guard))

A call to confirm interrupts the graph as HumanInTheLoopMiddleware does, and is answered the same way.
"""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Annotated, Any

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.messages import AIMessage, BaseMessage, ToolCall, ToolMessage, convert_to_messages
from langchain_core.runnables import Runnable, RunnableLambda
from langchain_core.tools import BaseTool
from langgraph.config import get_config
from langgraph.errors import GraphBubbleUp, GraphInterrupt
from langgraph.func import task
from langgraph.prebuilt import ToolNode
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.runtime import get_runtime
from langgraph.types import Command, interrupt
from typing_extensions import NotRequired

from ._conversation import HOSTED_TOOLS, Conversation, Entry, Source
from ._errors import Refused
from ._langchain_messages import ToolOutput, answered, read_history, rewritten
from ._results import Decision
from ._session import Session, threaded

__all__ = ["GuardMiddleware", "tool_node"]

_Output = ToolMessage | Command[Any]


class _State(AgentState[Any]):
    # Names the session of a run without a thread, however its messages change on the way.
    saidwho_run: NotRequired[Annotated[str | None, PrivateStateAttr]]


class GuardMiddleware(AgentMiddleware[Any, Any, Any]):
    """Put it last among the middleware, so that it sees calls as they will run.

    With a Guard, the session is that of the `with` around the run, or else the thread's.
    """

    state_schema = _State

    def __init__(self, guard: Source, *, messages_key: str = "messages") -> None:
        super().__init__()
        self._source, self._messages_key = guard, messages_key

    def before_agent(self, state: Any, runtime: Any) -> dict[str, Any]:
        history = self._history(state)
        run = _run_id(history)
        self._find(history, run).feed(history, starting=True)
        return {"saidwho_run": run}

    async def abefore_agent(self, state: Any, runtime: Any) -> dict[str, Any]:
        return await threaded(self.before_agent)(state, runtime)

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        session, request = self._screen_request(request)
        return answered(session, handler(request))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any]:
        session, request = await threaded(self._screen_request)(request)
        return await threaded(answered)(session, await handler(request))

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _Output]) -> _Output:
        conversation = self._feed_state(request.state)
        try:
            decision, request = _decide(conversation, request)
            conversation.session._authorize(decision)
        except Refused as refusal:
            return _refusal(conversation, request.tool_call, str(refusal))
        with conversation.session._running(decision, passing=(GraphBubbleUp,)):
            output = handler(request)
        return self._screen_output(conversation, decision, request, output)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_Output]]
    ) -> _Output:
        conversation = await threaded(self._feed_state)(request.state)
        try:
            decision, request = await threaded(_decide)(conversation, request)
            await conversation.session._aauthorize(decision)
        except Refused as refusal:
            return _refusal(conversation, request.tool_call, str(refusal))
        with conversation.session._running(decision, passing=(GraphBubbleUp,)):
            output = await handler(request)
        return await threaded(self._screen_output)(conversation, decision, request, output)

    def _messages(self, state: Any) -> list[BaseMessage]:
        if not isinstance(state, list):
            state = state[self._messages_key] if isinstance(state, Mapping) else getattr(state, self._messages_key)
        return convert_to_messages(state)

    def _history(self, state: Any) -> list[Entry]:
        return [entry for _, entry in read_history(self._messages(state))]

    def _find(self, history: Sequence[Entry], run: str | None = None) -> Conversation:
        thread = get_config().get("configurable", {}).get("thread_id")
        id = str(thread) if thread is not None else run or _run_id(history)
        return Conversation.find(self._source, get_runtime(), id, history)

    def _feed_state(self, state: Any) -> Conversation:
        history = self._history(state)
        conversation = self._find(history, state.get("saidwho_run") if isinstance(state, Mapping) else None)
        conversation.feed(history)
        return conversation

    def _screen_request(self, request: ModelRequest[Any]) -> tuple[Session, ModelRequest[Any]]:
        conversation = self._feed_state(request.state)
        if request.system_message:
            conversation.feed(self._history([request.system_message]))
        if any(isinstance(tool, dict) and tool.get("type") != "function" for tool in request.tools):
            conversation.feed([HOSTED_TOOLS])
        messages, history = list(request.messages), read_history(request.messages)
        for place, text in conversation.feed([entry for _, entry in history]).items():
            index, entry = history[place]
            messages[index] = rewritten(messages[index], entry, text)
        return conversation.session, request.override(messages=messages)

    def _screen_output(
        self, conversation: Conversation, decision: Decision, request: ToolCallRequest, output: _Output
    ) -> _Output:
        past = self._messages(request.state)
        screened: _Output = ToolOutput(conversation, decision, past, self._messages_key).screen(output)
        return screened


def tool_node(
    tools: Sequence[BaseTool | Callable[..., Any]], guard: Source, *, messages_key: str = "messages", **options: Any
) -> Runnable[Any, Any]:
    """A guarded ToolNode for a graph of your own. `options` are ToolNode's."""
    middleware = GuardMiddleware(guard, messages_key=messages_key)
    node = ToolNode(
        tools,
        messages_key=messages_key,
        wrap_tool_call=middleware.wrap_tool_call,
        awrap_tool_call=middleware.awrap_tool_call,
        **options,
    )

    # Each call is a task, so that an answer reaches its own call, and resuming runs no other twice.
    @task
    def call_tool(call: ToolCall) -> Any:
        return node.invoke([call])

    @task
    async def acall_tool(call: ToolCall) -> Any:
        return await node.ainvoke([call])

    def calls(state: Any) -> list[ToolCall]:
        messages = middleware._messages(state)
        history = middleware._history(messages)
        # This is the first look at what the model has answered. After a tool's result, that may be a quotation.
        before = [entry.kind for entry in history[:-1] if entry.kind in ("model", "result")]
        middleware._find(history).feed(history if before[-1:] == ["result"] else history[:-1], starting=True)
        return next((message.tool_calls for message in reversed(messages) if isinstance(message, AIMessage)), [])

    def merge(outputs: Sequence[Any]) -> Any:
        """Takes the outcome of every task: one that was still running at an interrupt would run again."""
        errors = [output for output in outputs if isinstance(output, BaseException)]
        if errors and all(isinstance(error, GraphInterrupt) for error in errors):
            raise GraphInterrupt([question for error in errors for question in error.args[0]])
        if errors:
            raise next(error for error in errors if not isinstance(error, GraphInterrupt))
        if all(isinstance(output, dict) for output in outputs):
            return {messages_key: [message for output in outputs for message in output[messages_key]]}
        return [part for output in outputs for part in (output if isinstance(output, list) else [output])]

    def run(state: Any) -> Any:
        return merge([future.exception() or future.result() for future in [call_tool(call) for call in calls(state)]])

    async def arun(state: Any) -> Any:
        return merge(await asyncio.gather(*map(acall_tool, await threaded(calls)(state)), return_exceptions=True))

    return RunnableLambda(run, arun, name=node.name)


def _run_id(history: Sequence[Entry]) -> str | None:
    """Without a thread each run is a session, named after its prompt. Earlier messages may be shared by many users."""
    prompts = [entry.id for entry in history if entry.kind in ("user", "outside") and entry is not HOSTED_TOOLS]
    return prompts[-1] if prompts and not prompts[-1].startswith("#") else None


def _decide(conversation: Conversation, request: ToolCallRequest) -> tuple[Decision, ToolCallRequest]:
    """Checks a call and asks about it. The request comes back with a person's edits."""
    call = request.tool_call
    id, tool, arguments = call["id"] or "", call["name"], call["args"]
    conversation.note_result(id, "")  # from here on, a text that was not noted is someone else's
    question = conversation.question(id, tool, arguments)
    if question is not None:
        answer = _ask(question)
        if answer["type"] not in ("approve", "edit"):
            conversation.withdraw(id, tool, arguments)
            raise Refused(answer.get("message") or "The call did not run: a person denied it.", question)
        edited = answer["edited_action"] if answer["type"] == "edit" else call
        if edited["name"] != tool:
            raise ValueError("an edit may change a call's arguments, and not its tool")
        if edited["args"] != arguments:
            conversation.withdraw(id, tool, arguments)
        arguments = edited["args"]
    decision = conversation.decide(id, tool, arguments, approved=question is not None)
    return decision, request.override(tool_call={**call, "args": arguments})


def _ask(question: Decision) -> Mapping[str, Any]:
    answer = interrupt(
        {
            "action_requests": [{"name": question.tool, "args": question.arguments, "description": question.prompt}],
            "review_configs": [{"action_name": question.tool, "allowed_decisions": ["approve", "edit", "reject"]}],
        }
    )
    decisions = answer.get("decisions") if isinstance(answer, Mapping) else None
    if (
        isinstance(decisions, list)
        and len(decisions) == 1
        and isinstance(decisions[0], Mapping)
        and "type" in decisions[0]
    ):
        return decisions[0]
    return {
        "type": "reject",
        "message": 'The call did not run: the answer was not {"decisions": [{"type": "approve"}]}.',
    }


def _refusal(conversation: Conversation, call: ToolCall, text: str) -> ToolMessage:
    conversation.note_result(call["id"] or "", text)
    return ToolMessage(text, tool_call_id=call["id"], name=call["name"], status="error")
