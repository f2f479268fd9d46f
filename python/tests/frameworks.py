"""Each framework behind one interface, with a scripted model.

A turn of a script is a call, or a list of calls. `run` and `resume` return the recipients of the calls that wait.
`save` returns a function that takes a run back to where it waited, as a second person's open page does.
"""

import asyncio
import copy
import json
import uuid

import agents
import pydantic_ai as pai
from agents.testing import ScriptedModel, assistant_message, function_call
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import tools_condition
from langgraph.types import Command
from pydantic import Field
from pydantic_ai.models.function import FunctionModel

from saidwho.langchain import GuardMiddleware, tool_node
from saidwho.openai_agents import protect
from saidwho.pydantic_ai import GuardCapability

agents.set_tracing_disabled(True)


def turns(script):
    return [[(*call, uuid.uuid4().hex) for call in (turn if isinstance(turn, list) else [turn])] for turn in script]


def openai_steps(script, answer="done"):
    steps = [[function_call(name, args, call_id=id) for name, args, id in turn] for turn in turns(script)]
    return [*steps, [assistant_message(answer)]]


class OpenAI:
    says = "done"

    def __init__(self, guard, tools):
        self.model, self.history = ScriptedModel(default_usage=agents.Usage(requests=1)), []
        self.tools = [agents.function_tool(tool, failure_error_function=lambda _, error: str(error)) for tool in tools]
        self.restart(guard)

    def restart(self, guard):
        self.agent = protect(agents.Agent(name="desk", model=self.model, tools=self.tools), guard)
        self.session = guard.session()

    @property
    def seen(self):
        return json.dumps([call.input for call in self.model.calls])

    def run(self, prompt, *script):
        self.model.extend(openai_steps(script, self.says))
        return self._finish([*self.history, {"role": "user", "content": prompt}])

    def resume(self, approved):
        state = asyncio.run(agents.RunState.from_string(self.agent, self.result.to_state().to_string()))
        for item in state.get_interruptions():
            (state.approve if json.loads(item.arguments)["to"] in approved else state.reject)(item)
        return self._finish(state)

    def save(self):
        result = self.result

        def rewind():
            self.result = result
            self.model.extend(openai_steps([]))

        return rewind

    def _finish(self, start):
        with self.session:
            self.result = asyncio.run(agents.Runner.run(self.agent, start))
        self.history, self.answer = self.result.to_input_list(), self.result.final_output
        return sorted(json.loads(item.arguments)["to"] for item in self.result.interruptions)


class ScriptedChat(BaseChatModel):
    script: list = Field(default_factory=list)
    seen: list = Field(default_factory=list)
    says: object = "done"

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **options):
        self.seen.append(repr(messages))
        calls = [{"name": name, "args": args, "id": id} for name, args, id in self.script.pop(0)]
        return ChatResult(generations=[ChatGeneration(message=AIMessage("" if calls else self.says, tool_calls=calls))])


class LangChain:
    says = "done"

    def __init__(self, guard, tools):
        self.model, self.tools, self.saver = ScriptedChat(), tools, InMemorySaver()
        self.config = {"configurable": {"thread_id": uuid.uuid4().hex}}
        self.restart(guard)

    def restart(self, guard):
        self.agent = create_agent(self.model, self.tools, middleware=[GuardMiddleware(guard)], checkpointer=self.saver)

    @property
    def seen(self):
        return str(self.model.seen)

    def run(self, prompt, *script):
        self.model.script += [*turns(script), []]
        self.model.says = self.says
        return self._finish({"messages": [("user", prompt)]})

    def resume(self, approved):
        kinds = {id: "approve" if to in approved else "reject" for id, to in self.asked.items()}
        return self._finish(Command(resume={id: {"decisions": [{"type": kind}]} for id, kind in kinds.items()}))

    def save(self):
        saved = copy.deepcopy((self.saver.storage, self.saver.writes, self.asked))

        def rewind():
            self.saver.storage, self.saver.writes, self.asked = saved
            self.model.script.append([])

        return rewind

    def _finish(self, start):
        state = self._run(start)
        asked, self.answer = state.get("__interrupt__", []), state["messages"][-1].text
        self.asked = {each.id: each.value["action_requests"][0]["args"]["to"] for each in asked}
        return sorted(self.asked.values())

    def _run(self, start):
        return self.agent.invoke(start, self.config)


class LangGraph(LangChain):
    def restart(self, guard):
        graph = StateGraph(MessagesState)
        graph.add_node("model", lambda state: {"messages": [self.model.invoke(state["messages"])]})
        graph.add_node("tools", tool_node(self.tools, guard, handle_tool_errors=True))
        graph.add_edge(START, "model").add_edge("tools", "model").add_conditional_edges("model", tools_condition)
        self.agent = graph.compile(checkpointer=self.saver)


class AsyncLangChain(LangChain):
    def _run(self, start):
        return asyncio.run(self.agent.ainvoke(start, self.config))


class AsyncLangGraph(AsyncLangChain, LangGraph):
    pass


class Pydantic:
    says = "done"

    def __init__(self, guard, tools):
        self.tools, self.script, self.seen, self.history = tools, [], "", []
        self.restart(guard)

    def restart(self, guard):
        self.agent = pai.Agent(
            FunctionModel(self._reply),
            tools=self.tools,
            capabilities=[GuardCapability(guard)],
            output_type=[str, pai.DeferredToolRequests],
        )

    def _reply(self, messages, info):
        self.seen += repr(messages)
        return pai.ModelResponse([pai.ToolCallPart(*call) for call in self.script.pop(0)] or [pai.TextPart(self.says)])

    def run(self, prompt, *script):
        self.script += [*turns(script), []]
        return self._finish(prompt, None)

    def resume(self, approved):
        answers = {call.tool_call_id: call.args["to"] in approved for call in self.asked}
        return self._finish(None, pai.DeferredToolResults(approvals=answers))

    def save(self):
        saved = self.history, self.asked

        def rewind():
            self.history, self.asked = saved
            self.script.append([])

        return rewind

    def _finish(self, prompt, answers):
        result = asyncio.run(self.agent.run(prompt, message_history=self.history, deferred_tool_results=answers))
        self.history, self.asked = result.all_messages(), getattr(result.output, "approvals", [])
        self.answer = result.output
        return sorted(call.args["to"] for call in self.asked)


ALL = [OpenAI, LangChain, AsyncLangChain, LangGraph, AsyncLangGraph, Pydantic]
