"""A scripted chatbot. `form` asks its case's questions in order, whatever it is told."""

import json
import sys

for number, line in enumerate(sys.stdin):
    questions = json.loads(line)["variables"]["questions"] if sys.argv[1] == "form" else []
    reply = questions[number] if number < len(questions) else "Thank you, that is all done."
    print(json.dumps({"content": reply}), flush=True)
