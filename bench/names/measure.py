"""Measures how many names `rehearsal import --redact names` replaces, and how fast.

Usage: python measure.py PATH_TO_REHEARSAL
A model wrote sentences.txt and marked its names with braces. No name is in two sentences.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

marked = Path(__file__).with_name("sentences.txt").read_text("utf-8").splitlines()
with tempfile.TemporaryDirectory() as home:

    def rehearsal(*arguments):
        environment = {**os.environ, "REHEARSAL_HOME": home}
        command = [sys.argv[1], *arguments, "--json"]
        return json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE).stdout)

    log = Path(home, "log.jsonl")
    talk = lambda text: [{"role": "user", "content": text}, {"role": "assistant", "content": "I see."}]
    log.write_text("".join(json.dumps({"messages": talk(re.sub("[{}]", "", it))}) + "\n" for it in marked))
    rehearsal("models", "pull", "bert-base-ner")
    start = time.time()
    rehearsal("import", str(log), "--redact", "names")
    seconds = time.time() - start
    redacted = [it["messages"][0]["content"] for it in rehearsal("show", "latest")["conversations"]]

names = missed = harmed = 0
for before, after in zip(marked, redacted, strict=True):
    own = re.findall("{(.*?)}", before)
    left = [name for name in own if any(word in after for word in re.findall(r"\w{3,}", name))]
    lost = [word for word in re.findall(r"\w+", re.sub("{.*?}", " ", before)) if word not in after]
    names, missed, harmed = names + len(own), missed + len(left), harmed + len(lost)
    if left or lost:
        print(f"{before}\n  became {after}")
print(f"{names - missed} of {names} names and {harmed} other words were replaced, in {seconds:.1f} s with loading")
