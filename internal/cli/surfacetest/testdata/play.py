"""Plays the cases on standard input through the Python package, and prints the answer to each call."""

import json
import sys

import saidwho

answers = []
with saidwho.Guard(sys.argv[1]) as guard:
    for steps in json.loads(sys.stdin.buffer.read()):
        session = guard.session()
        for step in steps:
            if "tool" not in step:
                session.tell(step["text"], operator=step["operator"])
                continue
            decision = session.check(step["tool"], step["arguments"])
            answers.append({"decision": decision.verdict, "rule": decision.rule})
            if decision:
                session.redeem(decision)
                session.screen(
                    step["result"], tool=step["tool"], arguments=step["arguments"]
                )
            elif step["approve"]:
                saidwho.Admin(guard).approve(decision.approval)
print(json.dumps(answers))
