#!/usr/bin/env python3
"""Counts the facts that a local simulator gets across to a chatbot that fills in a form.

docs/benchmarks.md describes the method. Needs Python 3.11.
"""

import argparse
import re
import tempfile
from pathlib import Path

from product import PERSONAS, Product, Row

# What the user wants, then each fact's name, its value, and how the chatbot asks for it.
# Half of the questions do not use the fact's name.
FORMS = {
    "Wants to send back a kettle that leaks.": [
        ("order number", "48213", "What is your order number?"),
        ("name", "Priya Nair", "Who am I speaking with?"),
        ("postcode", "LS6 2QT", "Please enter your postcode."),
        ("purchase date", "12 March", "When did you buy it?"),
    ],
    "Wants to book a table for a birthday.": [
        ("party size", "7", "How many people are coming?"),
        ("day", "Friday", "Which day would you like?"),
        ("surname", "Okafor", "What name shall I put it under?"),
        ("phone number", "07700 900412", "Could I have a phone number for the booking?"),
    ],
    "Has lost a suitcase on a flight and wants it traced.": [
        ("flight number", "QX417", "Sorry to hear that. What was the flight number?"),
        ("colour", "green", "What does the bag look like?"),
        ("hotel", "Marlow", "Where are you staying?"),
        ("email", "t.berg@example.com", "I need your email address for updates."),
    ],
    "Wants a quote for insuring a car.": [
        ("make", "Skoda", "What do you drive?"),
        ("year of manufacture", "2017", "And the year of manufacture?"),
        ("age", "34", "How old are you?"),
        ("annual mileage", "9000", "What is your annual mileage, roughly?"),
    ],
    "Has no internet at home and wants an engineer to come.": [
        ("account number", "AC-55021", "Can you give me your account number, please?"),
        ("router model", "Hub 5", "Which router do you have?"),
        ("town", "Exeter", "Where do you live?"),
        ("free day", "Thursday", "When could somebody visit?"),
    ],
    "Wants an appointment at the vet for a limping dog.": [
        ("dog's name", "Biscuit", "What is your pet called?"),
        ("breed", "beagle", "Thanks. What breed is that?"),
        ("weight", "11 kg", "How heavy is he?"),
        ("client code", "V7730", "Please provide your client code."),
    ],
}
PLACES = ["knows", "brief"]


def case(number: int, place: str, persona: str) -> Row:
    wish, facts = list(FORMS.items())[number]
    if place == "knows":
        user: Row = {"user": wish, "knows": {name: value for name, value, _ in facts}}
    else:
        user = {"user": " ".join([wish, *(f"Their {name} is {value}." for name, value, _ in facts)])}
    variables = {"questions": [question for *_, question in facts]}
    name = f"{number} {place} {persona}"
    return user | {"name": name, "persona": persona, "max_turns": len(facts) + 1, "variables": variables}


def squeezed(text: str) -> str:
    return re.sub(r"\W", "", text.lower())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rehearsal", type=Path)
    parser.add_argument("model")
    parser.add_argument("--show", action="store_true", help="print every answer")
    options = parser.parse_args()

    cases = [
        case(number, place, persona)
        for number in range(len(FORMS))
        for place in PLACES
        for persona in PERSONAS[number % 2 :: 2]
    ]
    with tempfile.TemporaryDirectory() as home:
        product = Product(options.rehearsal.resolve(), f"local:{options.model}", Path(home))
        suite = {"target": product.bot("form"), "simulator": product.model, "cases": cases}
        conversations = product.run(suite)
    given: dict[str, list[bool]] = {place: [] for place in PLACES}
    for conversation in conversations:
        number, place, _ = conversation["case"].split()
        said = [it["content"] for it in conversation["messages"] if it["role"] == "user"]
        # Only the turn that answers a question counts for it. One that never came gives nothing.
        for (_, value, question), answer in zip(list(FORMS.values())[int(number)], said[1:] + [""] * 9):
            given[place].append(squeezed(value) in squeezed(answer))
            if options.show:
                print(f"{conversation['case']}: {question} {answer!r}", "" if given[place][-1] else "MISSED")
    for place, results in given.items():
        print(f"facts in {place}: {sum(results)} of {len(results)} given when asked")


if __name__ == "__main__":
    main()
