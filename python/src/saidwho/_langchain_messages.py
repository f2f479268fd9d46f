"""LangChain's messages: who wrote each, and what the model gets in their place."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from langchain.agents.middleware import ModelResponse
from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    RemoveMessage,
    SystemMessage,
    ToolCall,
    ToolMessage,
    convert_to_messages,
)
from langgraph.types import Command, Overwrite, Send

from ._content import split_blocks, split_typed
from ._conversation import HOSTED_TOOLS, Conversation, Entry
from ._results import Decision
from ._session import Session

# LangChain's mark on a message that a machine wrote, whatever its role. It is stored with the history.
_MADE_BY = "lc_source"


def read_history(messages: Sequence[BaseMessage]) -> list[tuple[int, Entry]]:
    """The entries, each with the index of its message."""
    history: list[tuple[int, Entry]] = []
    calls: dict[str | None, ToolCall] = {}
    for index, message in enumerate(messages):
        if isinstance(message, AIMessage):
            calls.update((call["id"], call) for call in message.tool_calls)
        history += [(index, entry) for entry in _entries(message, message.id or f"#{index}", calls)]
    return history


def _entries(message: BaseMessage, id: str, calls: Mapping[str | None, ToolCall]) -> list[Entry]:
    if isinstance(message, AIMessage):
        return [HOSTED_TOOLS, Entry("model")] if _used_hosted_tool(message) else [Entry("model")]
    by_person = _MADE_BY not in message.additional_kwargs
    if isinstance(message, HumanMessage) and by_person:
        typed, attached = split_typed(message.content)
        outside = Entry("outside", f"{id} attached", split_blocks(attached)[0], media=True, files=attached)
        return [Entry("user", id, typed), *([outside] if attached else [])]
    text, media = split_blocks(message.content)
    if isinstance(message, SystemMessage) and by_person:
        return [Entry("operator", "operator", text)]
    if isinstance(message, ToolMessage) and (call := calls.get(message.tool_call_id)):
        failed = message.status == "error"
        return [Entry("result", message.tool_call_id, text, bool(media), failed, call["name"], call["args"])]
    return [Entry("outside", id, text, bool(media))]


def _used_hosted_tool(message: AIMessage) -> bool:
    grounded = bool(message.response_metadata.get("grounding_metadata"))  # Gemini's search leaves no block
    return grounded or any(block["type"].startswith("server_tool") for block in message.content_blocks)


def rewritten(message: Any, entry: Entry, text: str) -> Any:
    content: Any = text
    typed, attached = split_typed(message.content)
    if entry.kind == "user" and attached:
        content = [{"type": "text", "text": text}, *attached]
    elif entry.id.endswith(" attached"):
        content = f"{typed}\n\n{text}"
    return message.model_copy(update={"content": content})


def answered(session: Session, response: ModelResponse[Any]) -> ModelResponse[Any]:
    """Cleans the model's text. The message keeps its id, so it is the one that the state gets."""

    def clean(content: Any) -> Any:
        if isinstance(content, list):
            return [clean(block) for block in content]
        if isinstance(content, dict):
            return {**content, "text": clean(content["text"])} if content.get("type") == "text" else content
        return content and session.answer(content)

    result = [
        message.model_copy(update={"content": clean(message.content)}) if isinstance(message, AIMessage) else message
        for message in response.result
    ]
    return dataclasses.replace(response, result=result)


class ToolOutput:
    """Screens each new message of what one tool gave, in whatever form a Command carries it."""

    def __init__(
        self, conversation: Conversation, decision: Decision, past: Sequence[BaseMessage], messages_key: str
    ) -> None:
        self._conversation, self._decision, self._messages_key = conversation, decision, messages_key
        self._past = {message.id: message for message in past if message.id}
        self._has_message = False

    def screen(self, output: Any) -> Any:
        screened = self._part(output)
        if not self._has_message:
            self._conversation.session._screen_result(self._decision, "", media=True)
        return screened

    def _part(self, part: Any) -> Any:
        if isinstance(part, BaseMessage):
            return self._message(part)
        if isinstance(part, Command):
            return dataclasses.replace(part, update=self._update(part), goto=self._part(part.goto))
        if isinstance(part, Send):
            return Send(part.node, self._part(part.arg), timeout=part.timeout)
        if type(part) is dict:
            return {key: self._field(key, value) for key, value in part.items()}
        return type(part)(map(self._part, part)) if type(part) in (list, tuple) else part

    def _update(self, command: Command[Any]) -> Any:
        if command.update is None or type(command.update) is dict:
            return self._part(command.update)
        return tuple((key, self._field(key, value)) for key, value in command._update_as_tuples())

    def _field(self, key: object, value: Any) -> Any:
        """The graph makes a message of a dict, a pair or a string only after the tool has returned."""
        if key != self._messages_key:
            return self._part(value)
        if isinstance(value, Overwrite):
            return Overwrite(self._field(key, value.value))
        if isinstance(value, dict) and "__overwrite__" in value:
            return Overwrite(self._field(key, value["__overwrite__"]))
        return self._part(convert_to_messages(value if isinstance(value, list) else [value]))

    def _message(self, message: BaseMessage) -> BaseMessage:
        if isinstance(message, RemoveMessage) or message == self._past.get(message.id or ""):
            return message  # a handoff passes the history on
        self._has_message = True
        text, media = split_blocks(message.content)
        failed = isinstance(message, ToolMessage) and message.status == "error"
        screened = self._conversation.session._screen_result(self._decision, text, failed, media)
        if screened.route != "pass":
            text = screened.text
            content = [{"type": "text", "text": text}, *media] if media and screened.route == "warn" else text
            message = message.model_copy(update={"content": content})
        if isinstance(message, ToolMessage):
            self._conversation.note_result(message.tool_call_id, text)
        elif isinstance(message, (HumanMessage, SystemMessage)):
            return message.model_copy(update={"additional_kwargs": {_MADE_BY: "tool", **message.additional_kwargs}})
        return message
