"""A prompt-injection firewall for AI agents.

`scan` judges one text. A `Guard` asks who said each argument of what an agent is about to do.
Both run in the Go binary that the package carries. The adapters are `saidwho.openai_agents`,
`saidwho.langchain` and `saidwho.pydantic_ai`.
"""

import typing

from ._errors import (
    AlreadyDecided,
    ApprovalPending,
    AuthError,
    Denied,
    EngineError,
    InvalidInput,
    NotFound,
    PolicyError,
    Refused,
    SaidwhoError,
    ToolError,
)
from ._guard import Admin, Guard
from ._patterns import DEFAULT_PATTERNS, Match, Pattern, PatternSet, RiskLevel, ScanResult
from ._results import Allowance, Approval, Decision, Marks, Origin, Quarantined, Screened
from ._scan import scan, scan_batch, scan_file, scan_tool_result
from ._session import Session

__all__ = [
    "DEFAULT_PATTERNS",
    "Admin",
    "Allowance",
    "AlreadyDecided",
    "Approval",
    "ApprovalPending",
    "AuthError",
    "Decision",
    "Denied",
    "EngineError",
    "Guard",
    "InvalidInput",
    "Marks",
    "Match",
    "NotFound",
    "Origin",
    "Pattern",
    "PatternSet",
    "PolicyError",
    "Quarantined",
    "Refused",
    "RiskLevel",
    "SaidwhoError",
    "ScanResult",
    "Screened",
    "Session",
    "ToolError",
    "scan",
    "scan_batch",
    "scan_file",
    "scan_tool_result",
]

__version__: str

if not typing.TYPE_CHECKING:  # where it would hide every mistyped name

    def __getattr__(name: str) -> str:
        if name != "__version__":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib.metadata import version  # slow to import

        return version(__name__)
