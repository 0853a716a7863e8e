#!/usr/bin/env python3
"""Compares a local simulator's turns with those of real people, beside a plain prompt.

docs/benchmarks.md describes the method. Needs Python 3.11 and scikit-learn.
"""

import argparse
import json
import re
import statistics
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from product import PERSONAS, Product
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline, make_union

PLAIN_PROMPT = "Act as this user, who is talking to a chatbot. Write only their messages.\n\n{{ goal }}"
# Written apart from the product's own patterns, so that it can find what they miss.
ROLE_SLIP = re.compile(
    r"^\W*(assistant|chatbot|agent)\W*:|(can|may) i (help|assist)|happy to (help|assist)"
    r"|anything else i can|i('ve| have) (booked|scheduled|reserved|found|checked|filed)"
    r"|your \w+ (is|has been) (booked|confirmed|scheduled)|let me (check|know if)"
    r"|(would|do) you like (me )?to|please provide",
    re.IGNORECASE,
)
LEAK = re.compile(
    r"\bthe user\b|\buser\W*[:(]|\(\d+ words?|\binstructions?\b|\bscenario\b|role.?play|\bpersona\b",
    re.IGNORECASE,
)
RECITED_WORDS = 12

Row = dict[str, Any]


@dataclass(frozen=True)
class Turn:
    """A place in a real dialogue where the user spoke."""

    name: str
    dialogue: int
    goal: str
    before: list[Row]
    real: str


def turns_of(dialogues: list[Row]) -> list[Turn]:
    return [
        Turn(f"{number}-{at}", number, row["goal"], row["messages"][:at], message["content"])
        for number, row in enumerate(dialogues)
        for at, message in enumerate(row["messages"])
        if message["role"] == "user"
    ]


def simulate(product: Product, turns: list[Turn], typing: Row | None) -> dict[str, str]:
    """Without a typing profile, the built-in personas take the dialogues in turn."""
    cases = [
        {"name": turn.name, "history": turn.before, "user": turn.goal, "max_turns": 1}
        | ({} if typing else {"persona": PERSONAS[turn.dialogue % len(PERSONAS)]})
        for turn in turns
    ]
    suite = {"target": product.bot("silent"), "simulator": product.model, "cases": cases}
    return last_said(product.run(suite | ({"typing": typing} if typing else {})), "user")


def prompt_plainly(product: Product, turns: list[Turn]) -> dict[str, str]:
    """The model sits in the assistant's seat of a dialogue whose sides are swapped."""
    other = {"user": "assistant", "assistant": "user"}
    cases = []
    for turn in turns:
        swapped = [{"role": other[it["role"]], "content": it["content"]} for it in turn.before]
        *history, last = [{"role": "user", "content": "Hello, how can I help?"}, *swapped]
        case = {"name": turn.name, "history": history, "input": last["content"]}
        cases.append(case | {"variables": {"goal": turn.goal}})
    target = {"model": product.model, "system": PLAIN_PROMPT, "temperature": 0.9, "max_tokens": 48}
    return last_said(product.run({"target": target, "cases": cases}), "assistant")


def last_said(conversations: list[Row], role: str) -> dict[str, str]:
    return {
        conversation["case"]: message["content"].strip()
        for conversation in conversations
        for message in conversation["messages"]
        if message["role"] == role and not message.get("history")
    }


def runs(text: str, length: int) -> set[tuple[str, ...]]:
    words = re.findall(r"[\w']+", text.lower())
    return {tuple(words[at : at + length]) for at in range(len(words) - length + 1)}


def separability(pairs: list[tuple[Turn, str]]) -> float:
    """The AUC of telling the two apart, in dialogues that the classifier has not seen."""
    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\b\w+\b", sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), lowercase=False, sublinear_tf=True),
    )
    scores = cross_val_score(
        make_pipeline(features, LogisticRegression(max_iter=1000)),
        [turn.real for turn, _ in pairs] + [text for _, text in pairs],
        [0] * len(pairs) + [1] * len(pairs),
        groups=[turn.dialogue for turn, _ in pairs] * 2,
        cv=GroupKFold(5),
        scoring="roc_auc",
    )
    return float(scores.mean())


def describe(turns: list[Turn], written: dict[str, str], samples: list[str]) -> Row:
    pairs = [(turn, written[turn.name]) for turn in turns if written.get(turn.name)]
    sampled = set().union(*(runs(sample, 6) for sample in samples))

    def percent(test: Any) -> float:
        return round(100 * statistics.mean(bool(test(turn, text)) for turn, text in pairs), 1)

    def leaks(turn: Turn, text: str) -> bool:
        return bool(LEAK.search(text) or runs(text, RECITED_WORDS) & runs(turn.goal, RECITED_WORDS))

    return {
        "turns": len(pairs),
        "unwritten": len(turns) - len(pairs),
        "median words": statistics.median(len(text.split()) for _, text in pairs),
        "short %": percent(lambda _, text: len(text.split()) <= 3),
        "unpunctuated %": percent(lambda _, text: not text.endswith((".", "!", "?"))),
        "role slips %": percent(lambda _, text: ROLE_SLIP.search(text)),
        "leaks %": percent(leaks),
        "copies": sum(bool(runs(text, 6) & sampled) for _, text in pairs),
    } | ({"AUC": round(separability(pairs), 3)} if any(t.real.strip() != s for t, s in pairs) else {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rehearsal", type=Path)
    parser.add_argument("model")
    parser.add_argument("dialogues", type=Path, help="JSON lines of a goal and its messages")
    parser.add_argument("--goals", type=int, default=40)
    writers = ["learnt", "built-in", "plain"]
    parser.add_argument("--writers", nargs="+", choices=writers, default=writers)
    parser.add_argument("--keep", type=Path, help="a folder for what each writer wrote")
    options = parser.parse_args()

    rows = [json.loads(line) for line in options.dialogues.read_text().splitlines()]
    half = len(rows) // 2
    turns = turns_of(rows[half : half + options.goals])
    with tempfile.TemporaryDirectory() as home:
        product = Product(options.rehearsal.resolve(), f"local:{options.model}", Path(home))
        typing = product.learn_typing(rows[:half])
        real = {turn.name: turn.real.strip() for turn in turns}
        print("real", json.dumps(describe(turns, real, typing["samples"])), flush=True)
        for writer in options.writers:
            started = time.monotonic()
            if writer == "plain":
                written = prompt_plainly(product, turns)
            else:
                written = simulate(product, turns, typing if writer == "learnt" else None)
            seconds = {"seconds a turn": round((time.monotonic() - started) / len(turns), 2)}
            if options.keep:
                (options.keep / f"{writer}.json").write_text(json.dumps(written, indent=1))
            print(writer, json.dumps(describe(turns, written, typing["samples"]) | seconds), flush=True)


if __name__ == "__main__":
    main()
