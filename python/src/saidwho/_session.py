"""One conversation: the verbs of the HTTP API, and running a call through them."""

from __future__ import annotations

import contextlib
import functools
import inspect
import json
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar, Union, cast, overload
from urllib.parse import quote

from . import _tool
from ._content import arguments_json, documents_in, drained, result_text
from ._errors import ApprovalPending, Denied, InvalidInput, ToolError
from ._results import Decision, Marks, Screened, build, lists
from ._scan import read_result
from ._transport import Transport

if TYPE_CHECKING:
    from typing_extensions import ParamSpec, Self

    _P = ParamSpec("_P")

_T = TypeVar("_T")
_F = TypeVar("_F", bound=Callable[..., Any])
Arguments = Union[Mapping[str, Any], str, None]
Approver = Callable[[Decision], Union[bool, Awaitable[bool]]]

entered: ContextVar[tuple[Session, ...]] = ContextVar("saidwho_entered", default=())
# The session whose tool is running. An agent that starts there was prompted by a model.
running: ContextVar[Session | None] = ContextVar("saidwho_running", default=None)


def threaded(method: Callable[_P, _T]) -> Callable[_P, Coroutine[Any, Any, _T]]:
    """The async form of a method that blocks briefly."""

    @functools.wraps(method)
    async def call(*args: _P.args, **kwargs: _P.kwargs) -> _T:
        import asyncio  # it takes longer to import than all of this package

        return await asyncio.to_thread(method, *args, **kwargs)

    return call


def _tainting_if_cancelled(method: _F) -> _F:
    """A thread that was cancelled may record its text late, or never start."""

    @functools.wraps(method)
    async def call(session: Session, *args: Any, **kwargs: Any) -> Any:
        try:
            return await method(session, *args, **kwargs)
        except BaseException:
            session._link.unrecorded.add(session._path)
            raise

    return cast(_F, call)


@dataclass(eq=False)
class Link:
    """What the sessions of one Guard share."""

    transport: Transport
    approve: Approver | None
    # Records a person's answer. None where this process may not.
    settle: Callable[[Decision, bool], None] | None
    wait: float
    # The paths of sessions that were given text which the store may not have heard of.
    unrecorded: set[str] = field(default_factory=set)
    # What the adapters remember, by session id.
    memories: dict[str, Any] = field(default_factory=dict)


class Session:
    """One conversation, from `Guard.session`. Each method has an async twin: `atell`, `acheck` and so on.

    Inside `with session:` it is the one that `@guard.tool` and the adapters use.
    """

    def __init__(self, link: Link, id: str, ref: str) -> None:
        self.id = id
        self.ref = ref
        """What approvals and the audit log call the session."""
        self._link = link
        self._path = "/v1/sessions/" + quote(id, safe="")

    def __enter__(self) -> Self:
        entered.set((*entered.get(), self))
        return self

    def __exit__(self, *error: object) -> None:
        entered.set(entered.get()[:-1])

    async def __aenter__(self) -> Self:
        return self.__enter__()

    async def __aexit__(self, *error: object) -> None:
        self.__exit__()

    def tell(
        self,
        text: str,
        *,
        operator: bool = False,
        may_quote: bool = False,
        shown: str | None = None,
        chosen: bool = False,
        id: str | None = None,
    ) -> Screened:
        """Records the user's own words, or with `operator` the system prompt. They vouch for calls.

        Attached, quoted or machine-made text goes to `screen`. An `id` makes a retry change nothing twice.
        `shown` is the assistant's message that they answer, if `answer` did not get it.
        `chosen` says that the model worded `text`, as an option, and the user only picked it.
        """
        if not isinstance(text, str):
            raise TypeError(f"the text to tell must be str, not {type(text).__name__}")
        message = {"text": text, "operator": operator, "may_quote": may_quote, "id": id}
        return _screened(self._post("tell", {**message, "shown": shown, "chosen": chosen or None}), text)

    def screen(
        self,
        content: object,
        *,
        tool: str | None = None,
        arguments: Arguments = None,
        failed: bool = False,
        media: bool = False,
        files: object = None,
        trusted: bool = False,
        private: bool = False,
        channel: str | None = None,
        source: tuple[str, str] | None = None,
        content_type: str | None = None,
        block: bool = False,
        id: str | None = None,
    ) -> Screened:
        """Records outside text, with the call that gave it if any. Other values are read as JSON.

        `source` is a kind and an id. `trusted` is your word that no outsider wrote the content.
        PDF and Office files in `content` or `files`, as bytes or base64, are scanned too.
        """
        try:
            text, has_media = result_text(content)
            call = {"tool": tool} if tool else None
            if tool and arguments is not None:  # arguments that were left out are unknown, not empty
                call = {"tool": tool, "arguments": arguments_json(tool, arguments)}
            request = {
                "content": text,
                "call": call,
                "failed": failed,
                "media": media or has_media,
                "files": list(dict.fromkeys(documents_in([content if has_media else None, files]))) or None,
                "trusted": trusted,
                "private": private,
                "channel": channel,
                "source": {"kind": source[0], "id": source[1]} if source else None,
                "content_type": content_type,
                "block": block,
                "id": id,
            }
            return _screened(self._post("screen", request), text)
        except BaseException:
            self._link.unrecorded.add(self._path)
            raise

    def check(
        self,
        tool: str,
        arguments: Arguments = None,
        *,
        dir: str | None = None,
        id: str | None = None,
        answer: str | None = None,
    ) -> Decision:
        """Decides a call. `arguments` is a mapping or the model's JSON; `dir` is where relative paths start.

        `answer` names a yes from your own approval flow, so that `answer_used` can tell when it comes again.
        """
        text = arguments_json(tool, arguments)
        call = {"tool": tool, "arguments": text, "dir": dir or "", "id": id or ""}
        reply = self._post("check", call if answer is None else {**call, "answer": answer})
        shown = {}
        with contextlib.suppress(ValueError, RecursionError):  # the call is then denied
            shown = json.loads(text)
        return build(Decision, reply, verdict=reply["decision"], tool=tool, arguments=shown, call=call, **lists(reply))

    def redeem(self, decision: Decision, *, wait: float = 0) -> None:
        """Takes the right to run the call, once, waiting that many seconds for a person's answer.

        Raises Denied or ApprovalPending.
        """
        for pause in _pauses(wait):
            if self._try_redeem(decision, last=not pause):
                return
            time.sleep(pause)

    async def aredeem(self, decision: Decision, *, wait: float = 0) -> None:
        import asyncio

        for pause in _pauses(wait):
            if await threaded(self._try_redeem)(decision, last=not pause):
                return
            await asyncio.sleep(pause)

    def answer(self, text: str) -> str:
        """Returns the model's Markdown without the images and links that would carry data out."""
        return str(self._post("answer", {"text": text})["text"])

    def marks(self) -> Marks:
        self._catch_up()
        return build(Marks, self._link.transport.request("GET", self._path)["marks"])

    atell = threaded(tell)
    ascreen = _tainting_if_cancelled(threaded(screen))
    acheck = threaded(check)
    aanswer = threaded(answer)
    amarks = threaded(marks)

    def run(self, tool: str, arguments: Arguments, function: Callable[[], _T]) -> _T | str:
        """Checks a call, gets approval if it needs one, runs `function` and screens what it gives.

        Returns the function's own value if that passes, and else the text for the model.
        Raises Refused if the call did not run.
        """
        decision = self.check(tool, arguments)
        self._authorize(decision)
        with self._running(decision):
            value = function()
            if inspect.isawaitable(value) or inspect.isasyncgen(value):
                raise InvalidInput(f"{tool} is async, so its result cannot be screened here: use arun")
            value = drained(value)
        return self._deliver(decision, value)

    async def arun(self, tool: str, arguments: Arguments, function: Callable[[], Awaitable[_T]]) -> _T | str:
        decision = await self.acheck(tool, arguments)
        await self._aauthorize(decision)
        with self._running(decision):
            value = drained(await function())
        return await threaded(self._deliver)(decision, value)

    @overload
    def tool(self, function: _F, /) -> _F: ...
    @overload
    def tool(self, /, *, name: str | None = None, exclude: Iterable[str] = ()) -> Callable[[_F], _F]: ...
    def tool(self, function: Any = None, /, *, name: str | None = None, exclude: Iterable[str] = ()) -> Any:
        """A decorator that sends each call of a function, sync or async, through `run`."""
        return _tool.decorate(lambda: self, function, name, exclude)

    def _recall(self, tool: str, arguments: Arguments) -> None:
        """Lets a call that ran before this session use up the request that covered it."""
        self._post("check", {"tool": tool, "arguments": arguments_json(tool, arguments), "past": True})

    def _post(self, verb: str, body: Mapping[str, object]) -> Any:
        self._catch_up()
        return self._link.transport.request("POST", f"{self._path}/{verb}", body)

    def _catch_up(self) -> None:
        """After a `screen` that failed, nobody knows what was read: taints it, and makes it private."""
        for path in tuple(self._link.unrecorded):
            self._link.transport.request("POST", f"{path}/screen", {"content": "", "media": True, "private": True})
            self._link.unrecorded.discard(path)

    def _try_redeem(self, decision: Decision, last: bool) -> bool:
        if not decision.grant:
            raise Denied(decision.for_model, decision)
        try:
            self._post("redeem", {"grant": decision.grant, "call": decision.call})
        except ApprovalPending:
            if last:
                raise ApprovalPending(decision.for_model, decision) from None
            return False
        except Denied as refusal:
            raise Denied(f"The call did not run: {refusal}.", decision) from None
        return True

    def _authorize(self, decision: Decision) -> None:
        if decision.verdict == "confirm" and self._link.approve:
            answer = self._link.approve(decision)
            if inspect.iscoroutine(answer):
                answer.close()
                raise InvalidInput(f"the approve callback is async, so {decision.tool} must be too")
            self._settle(decision, answer is True)
        self.redeem(decision, wait=0 if decision.deferred else self._link.wait)

    async def _aauthorize(self, decision: Decision) -> None:
        if decision.verdict == "confirm" and self._link.approve:
            answer = await threaded(self._link.approve)(decision)
            if inspect.isawaitable(answer):
                answer = await answer
            await threaded(self._settle)(decision, answer is True)
        await self.aredeem(decision, wait=0 if decision.deferred else self._link.wait)

    def _settle(self, decision: Decision, approved: bool) -> None:
        if self._link.settle:
            self._link.settle(decision, approved)

    @contextlib.contextmanager
    def _running(self, decision: Decision, passing: tuple[type[Exception], ...] = ()) -> Iterator[None]:
        """Surrounds a tool. Its errors are screened, except the framework's signals in `passing`."""
        token = running.set(self)
        try:
            yield
        except passing:
            raise
        except Exception as error:
            screened = self._screen_result(decision, str(error), failed=True)
            if screened.route == "pass":
                raise
            raise ToolError(screened.text, error) from None
        finally:
            running.reset(token)

    def _screen_result(
        self, decision: Decision, content: object, failed: bool = False, media: object = None
    ) -> Screened:
        arguments = decision.call["arguments"]
        return self.screen(
            content, tool=decision.tool, arguments=arguments, failed=failed, media=bool(media), files=media
        )

    def _deliver(self, decision: Decision, value: _T) -> _T | str:
        screened = self._screen_result(decision, value)
        return value if screened.route == "pass" else screened.text


def _screened(reply: Mapping[str, Any], text: str) -> Screened:
    return build(Screened, reply, findings=read_result(reply["findings"], text), capabilities_granted=())


def _pauses(seconds: float) -> Iterator[float]:
    """Pauses that grow and fill the time, and then 0. The question's own expiry ends an endless wait."""
    deadline, pause = time.monotonic() + seconds, 0.005
    while (left := deadline - time.monotonic()) > 0:
        yield min(pause, left)
        pause = min(2 * pause, 0.25)
    yield 0
