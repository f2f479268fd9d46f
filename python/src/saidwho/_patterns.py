"""The types of scanning, with the names and fields that InjectionShield gives them."""

from __future__ import annotations

import enum
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field


class RiskLevel(enum.IntEnum):
    """How dangerous a text is. INVALID is one that could not be scanned; it is never safe."""

    SAFE = 0
    LOW = 1
    MEDIUM = 2
    HIGH = 3
    CRITICAL = 4
    INVALID = 5


@dataclass
class Pattern:
    """A rule of your own. The engine runs it with Python's meaning, in linear time."""

    name: str
    pattern: str
    category: str
    severity: RiskLevel
    redact: bool = True
    flags: int = re.IGNORECASE
    regex: re.Pattern[str] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        self.regex = re.compile(self.pattern, self.flags)


class PatternSet:
    """Patterns, in order."""

    def __init__(self, patterns: Iterable[Pattern] | None = None) -> None:
        self._patterns = list(patterns or ())

    def add(self, pattern: Pattern) -> PatternSet:
        self._patterns.append(pattern)
        return self

    def __iter__(self) -> Iterator[Pattern]:
        return iter(self._patterns)

    def __len__(self) -> int:
        return len(self._patterns)

    def __add__(self, other: Iterable[Pattern]) -> PatternSet:
        return PatternSet([*self, *other])


DEFAULT_PATTERNS = PatternSet()
"""Patterns that every scan adds. It starts empty: the built-in rules are not regular expressions."""


@dataclass
class Match:
    """One finding: `text[span[0]:span[1]] == snippet`."""

    name: str
    category: str
    severity: RiskLevel
    snippet: str
    span: tuple[int, int]
    part = ""  # of a document; no field, so that a Match compares and prints as InjectionShield's does


@dataclass
class ScanResult:
    """The verdict on a text. It is true when the text is safe."""

    risk_score: float
    risk_level: RiskLevel
    threats: list[str]
    matched: list[Match]
    safe: bool
    sanitized: str

    error = ""
    """Why the level is INVALID."""

    def __bool__(self) -> bool:
        return self.safe

    def __repr__(self) -> str:
        # It ends up in logs, so it quotes nothing of the text.
        return f"ScanResult(safe={self.safe}, risk_level={self.risk_level.name}, score={self.risk_score:.2f}, threats={self.threats})"
