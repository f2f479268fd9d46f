"""Scanning without a session. The engine reports only the texts in which it found something."""

from __future__ import annotations

import atexit
import functools
import json
import operator
import os
import re
from collections.abc import Iterable
from typing import Any, Union

from ._engine import Engine
from ._errors import InvalidInput
from ._patterns import DEFAULT_PATTERNS, Match, Pattern, RiskLevel, ScanResult

Model = Union[str, "os.PathLike[str]", None]

_SEPARATOR = b"\xff"  # never part of UTF-8
_MAX_TEXT = 16 << 20
_MAX_FILE = 64 << 20
_FRAME_TEXTS = 4096
_FRAME_CHARACTERS = 8 << 20
_SAFE = RiskLevel.SAFE
_FLAGS = {"s": re.DOTALL, "m": re.MULTILINE, "x": re.VERBOSE, "a": re.ASCII}

_engine = Engine(["scan"])
atexit.register(_engine.stop)


def scan(
    text: str,
    threshold: RiskLevel = RiskLevel.MEDIUM,
    extra_patterns: Iterable[Pattern] | None = None,
    *,
    channel: str = "document",
    model: Model = None,
) -> ScanResult:
    """Scans a text. It is not safe at or above `threshold`.

    Only the channel "user" may give the model orders, such as "act as a translator".
    `model` is a file that `saidwho train` wrote. It is read once.
    """
    head, _ = _engine.exchange(_settings(threshold, extra_patterns, channel, model), _encode(text))
    results = [ScanResult(0.0, _SAFE, [], [], True, text)]
    if head:
        _apply(head, results, 0)
    return results[0]


def scan_file(
    data: bytes,
    threshold: RiskLevel = RiskLevel.MEDIUM,
    extra_patterns: Iterable[Pattern] | None = None,
    *,
    channel: str = "document",
    model: Model = None,
) -> ScanResult:
    """Scans the bytes of a file: text, PDF, Office, OpenDocument, ZIP or mail. Each match names its `part`."""
    if not isinstance(data, (bytes, bytearray)):
        raise TypeError(f"scan_file takes a file's bytes, not {type(data).__name__}")
    settings = {**json.loads(_settings(threshold, extra_patterns, channel, model)), "File": True}
    head, _ = _engine.exchange(json.dumps(settings).encode(), bytes(data[: _MAX_FILE + 1]))
    return read_result(_reply(head)["found"][0]["result"], "")


def scan_tool_result(
    tool_name: str,
    content: str,
    threshold: RiskLevel = RiskLevel.MEDIUM,
    extra_patterns: Iterable[Pattern] | None = None,
    *,
    model: Model = None,
) -> ScanResult:
    """Scans what a tool returned. The tool's name does not change the result."""
    return scan(content, threshold, extra_patterns, channel="tool", model=model)


def scan_batch(
    texts: Iterable[str],
    threshold: RiskLevel = RiskLevel.MEDIUM,
    extra_patterns: Iterable[Pattern] | None = None,
    *,
    channel: str = "document",
    model: Model = None,
) -> list[ScanResult]:
    """Scans many texts on all cores, and returns their results in order."""
    if isinstance(texts, str):
        raise TypeError("scan_batch takes a list of texts; for one text call scan")
    settings, every = _settings(threshold, extra_patterns, channel, model), list(texts)
    results: list[ScanResult] = []
    for start in range(0, len(every), _FRAME_TEXTS):
        _scan_into(results, every[start : start + _FRAME_TEXTS], settings)
    return results


def _scan_into(results: list[ScanResult], texts: list[str], settings: bytes) -> None:
    if len(texts) > 1 and sum(map(operator.length_hint, texts)) > _FRAME_CHARACTERS:
        _scan_into(results, texts[: len(texts) // 2], settings)
        _scan_into(results, texts[len(texts) // 2 :], settings)
        return
    try:
        body = _SEPARATOR.join(map(str.encode, texts)) if len(texts) > 1 else _encode(texts[0])
    except (TypeError, UnicodeError):
        body = _SEPARATOR.join(map(_encode, texts))
    first = len(results)
    # Making the clean results takes about as long as the scan, so the two run side by side.
    head, _ = _engine.exchange(
        settings, body, lambda: results.extend([ScanResult(0.0, _SAFE, [], [], True, text) for text in texts])
    )
    if head:
        _apply(head, results, first)


def _encode(text: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"the text to scan must be str, not {type(text).__name__}")
    if len(text) > _MAX_TEXT:
        text = text[: _MAX_TEXT + 1]  # still too long, so the engine calls it INVALID
    return utf8(text)


def utf8(text: str) -> bytes:
    """Encodes a lone surrogate as U+FFFD, which keeps every index."""
    try:
        return text.encode()
    except UnicodeError:
        return re.sub("[\ud800-\udfff]", "\ufffd", text).encode()


def _settings(threshold: RiskLevel, extra: Iterable[Pattern] | None, channel: str, model: Model) -> bytes:
    path = "" if model is None else os.path.abspath(model)
    if extra is None and not DEFAULT_PATTERNS._patterns:
        return _head(threshold, channel, path, ())
    patterns = (*DEFAULT_PATTERNS, *(extra or ()))
    if not all(hasattr(p, "regex") for p in patterns):
        raise TypeError("extra_patterns is a list of Pattern")
    return _head(threshold, channel, path, tuple((p.name, p.regex, p.category, p.severity, p.redact) for p in patterns))


@functools.lru_cache(maxsize=64)
def _head(
    threshold: RiskLevel,
    channel: str,
    model: str,
    patterns: tuple[tuple[str, re.Pattern[str], str, RiskLevel, bool], ...],
) -> bytes:
    rules: dict[str, dict[str, object]] = {}
    for name, regex, category, severity, redact in patterns:
        while name in rules:  # the engine wants each name once
            name += "\0"
        flags = "".join(letter for letter, flag in _FLAGS.items() if regex.flags & flag)
        prefix = (f"(?{flags})" if flags else "") + ("" if regex.flags & re.IGNORECASE else "(?-i)")
        rules[name] = {
            "Name": name,
            "Pattern": prefix + regex.pattern,
            "Category": category,
            "Severity": _level(severity).name,
            "Redact": bool(redact),
        }
    # To the engine a threshold of SAFE is the default one; here it means any finding.
    return json.dumps(
        {
            "Threshold": max(_level(threshold), RiskLevel.LOW).name,
            "Channel": channel,
            "Rules": [*rules.values()],
            "Model": model,
        }
    ).encode()


def _level(level: RiskLevel) -> RiskLevel:
    if level not in range(RiskLevel.INVALID):
        raise InvalidInput(f"{level!r} is not a RiskLevel from SAFE to CRITICAL")
    return RiskLevel(level)


def _reply(head: bytes) -> Any:
    reply = json.loads(head.decode())
    if "error" in reply:
        raise InvalidInput(reply["error"])
    return reply


def _apply(head: bytes, results: list[ScanResult], first: int) -> None:
    """Replaces the clean results of the texts in which something was found."""
    for found in _reply(head)["found"]:
        index = first + found["index"]
        text = results[index].sanitized
        result = results[index] = read_result(found["result"], text)
        result.sanitized = "" if result.error else _cut(text, found["cuts"])


def _cut(text: str, cuts: list[dict[str, Any]]) -> str:
    parts: list[str] = []
    done = 0
    for cut in cuts:
        parts += text[done : cut["Start"]], cut["With"]
        done = cut["End"]
    return "".join([*parts, text[done:]])


def read_result(data: dict[str, Any], text: str) -> ScanResult:
    """Reads the engine's or the server's verdict on `text`."""
    matched = [
        Match(
            m["name"].rstrip("\0"),
            m["category"],
            RiskLevel[m["severity"]],
            m.get("snippet") or text[m["span"][0] : m["span"][1]],
            tuple(m["span"]),
        )
        for m in data["matched"]
    ]
    for match, m in zip(matched, data["matched"]):
        if "part" in m:
            match.part = m["part"]
    result = ScanResult(
        float(data["risk_score"]),
        RiskLevel[data["risk_level"]],
        data["threats"],
        matched,
        data["safe"],
        data.get("sanitized", text),
    )
    if "error" in data:
        result.error = data["error"]
    return result
