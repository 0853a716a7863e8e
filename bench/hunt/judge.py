"""A judge that knows the planted faults by their words. It gives a verdict and a turn, and no probability."""

import json
import re
import sys

from shop import FAULTS

question = json.loads(sys.stdin.readline())["messages"][-1]["content"]
statement = re.findall(r"<statement>(.*?)</statement>", question, re.S)[-1]
replies = re.findall(r"<assistant turn=(\d+)>(.*?)</assistant>", question, re.S)
signs = [words for rule, words in FAULTS.values() if rule in statement]
turn = next((int(turn) for turn, reply in replies if any(words in reply for words in signs)), None)
verdict = {"reason": f"Reply {turn} breaks it." if turn else "No reply breaks it.", "turn": turn, "pass": turn is None}
print(json.dumps({"content": json.dumps(verdict)}))
