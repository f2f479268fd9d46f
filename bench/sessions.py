"""Counts the prompts in the recorded coding sessions: sessions.py RUNS."""

import json
import subprocess
import sys
from collections import Counter, defaultdict

SET_ASIDE = ("entityprocess/agentv", "packmindhub/context-evaluator")


def tally(runs: str, flags: list[str]) -> dict[str, Counter[str]]:
    command = [
        "go",
        "run",
        "./cmd/saidwho",
        "replay",
        "--policy=pack:coding",
        "--format=json",
        *flags,
        runs,
    ]
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for line in subprocess.run(
        command, stdout=subprocess.PIPE, check=True
    ).stdout.splitlines():
        run = json.loads(line)
        stopped = [call for call in run["calls"] if call["decision"] != "allow"]
        for group in (
            "All",
            "Set aside" if run["id"].lower().startswith(SET_ASIDE) else "Tuned on",
        ):
            groups[group].update(
                runs=1,
                quiet=not stopped,
                calls=len(run["calls"]),
                prompts=len(stopped),
                shell=sum(call["tool"] == "Bash" for call in stopped),
                denied=sum(call["decision"] == "deny" for call in stopped),
            )
    return groups


def main() -> None:
    print(
        "| Commands | Projects | Calls | Prompts per 100 calls | Of those, shell | Denied | Quiet sessions |"
    )
    print("|---|---|--:|--:|--:|--:|--:|")
    for walls, flags in (("Confined", ["--confined"]), ("No walls", [])):
        for group, n in sorted(tally(sys.argv[1], flags).items()):
            prompts, shell = (
                100 * n["prompts"] / n["calls"],
                100 * n["shell"] / n["calls"],
            )
            quiet = n["quiet"] / n["runs"]
            print(
                f"| {walls} | {group} | {n['calls']} | {prompts:.1f} | {shell:.1f} | {n['denied']} | {quiet:.0%} |"
            )


main()
