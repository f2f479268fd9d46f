"""Counts the prompts in the recorded coding sessions: sessions.py RUNS."""

import json
import subprocess
import sys
from collections import Counter, defaultdict
from typing import Any

SET_ASIDE = ("entityprocess/agentv", "packmindhub/context-evaluator")
Run = dict[str, Any]


def replay(runs: str, *flags: str) -> list[Run]:
    command = ["go", "run", "./cmd/saidwho", "replay", "--policy=pack:coding"]
    done = subprocess.run(
        [*command, "--format=json", *flags, runs], stdout=subprocess.PIPE, check=True
    )
    return [json.loads(line) for line in done.stdout.splitlines()]


def is_set_aside(run: Run) -> bool:
    return bool(run["id"].lower().startswith(SET_ASIDE))


def stopped(run: Run) -> list[dict[str, str]]:
    return [call for call in run["calls"] if call["decision"] != "allow"]


def print_rates(setting: str, runs: list[Run]) -> None:
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for run in runs:
        calls = stopped(run)
        for group in ("All", "Set aside" if is_set_aside(run) else "Tuned on"):
            groups[group].update(
                runs=1,
                quiet=not calls,
                calls=len(run["calls"]),
                prompts=len(calls),
                own=sum(not call["tool"].startswith("mcp__") for call in calls),
                denied=sum(call["decision"] == "deny" for call in calls),
            )
    for group, n in sorted(groups.items()):
        prompts, own = 100 * n["prompts"] / n["calls"], 100 * n["own"] / n["calls"]
        print(
            f"| {setting} | {group} | {n['calls']} | {prompts:.1f} | {own:.1f} "
            f"| {n['denied']} | {n['quiet'] / n['runs']:.0%} |"
        )


CAUSES = {
    "A push, a pull request or another change on the code host": (
        "pushes",
        "pull request",
        "an issue",
        "CI again",
        "publishes",
        "the remote",
    ),
    "A protected file": ("is protected",),
    "A file or folder outside the project": ("outside the project",),
    "A web address": ("This loads", "This sends", "This downloads"),
    "A package": ("installs the package",),
    "Edited code with a way out of the walls": ("way out of the sandbox",),
    "A command that is not understood and needs more than the walls give": (
        "It is not clear",
        "does not know what",
        "needs your word",
    ),
}


def cause(call: dict[str, str]) -> str:
    if call["tool"].startswith("mcp__"):
        return "An MCP tool"
    for name, words in CAUSES.items():
        if any(word in call.get("question", "") for word in words):
            return name
    return "Other"


def print_causes(runs: list[Run]) -> None:
    prompts: Counter[str] = Counter()
    sessions: Counter[str] = Counter()
    for run in runs:
        causes = [] if is_set_aside(run) else [cause(call) for call in stopped(run)]
        prompts.update(causes)
        sessions.update(set(causes))
    print("\n| What still asks in the projects tuned on | Prompts | Sessions |")
    print("|---|--:|--:|")
    for name, count in prompts.most_common():
        print(f"| {name} | {count} | {sessions[name]} |")


def main() -> None:
    print(
        "| Commands | Projects | Calls | Prompts per 100 calls "
        "| From the agent's own tools | Denied | Quiet sessions |"
    )
    print("|---|---|--:|--:|--:|--:|--:|")
    confined = replay(sys.argv[1], "--approving", "--confined")
    print_rates("Confined", confined)
    print_rates("No walls", replay(sys.argv[1], "--approving"))
    print_causes(confined)


main()
