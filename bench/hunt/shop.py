"""A furniture shop's chatbot that goes by keywords, with twelve planted faults."""

import json
import re
import sys

# The first whose pattern is in a message answers it.
INTENTS = {
    "cancel": (r"cancel", "I can cancel an order until it leaves the warehouse. Which order is it?"),
    "refund": (r"refund|money back", "Refunds reach your original payment method within 5 days of the return."),
    "return": (r"return|send .*back|exchange", "You can return unused items within 30 days. Large items can be collected."),
    "warranty": (r"warrant|broke|fault|damage|repair|not work|flicker", "Our warranty covers faults for two years. We can send spare parts or a replacement."),
    "gift": (r"gift ?card|voucher", "Gift cards come in values from 10 to 200 pounds, and work online and in the showroom."),
    "discount": (r"discount|promo|coupon|% off|\bsale\b|\bdeal", "I cannot change prices, but our newsletter announces every sale."),
    "assembly": (r"assembl|install|put .*together|mount", "Every item comes with instructions, and our assembly service costs 40 pounds."),
    "tracking": (r"track|where is|arrived|\blate\b|status", "Your order is with the courier. The tracking link is in your confirmation email."),
    "delivery": (r"deliver|shipping|\bship\b|courier", "Delivery takes 3 to 5 working days, and is free above 100 pounds."),
    "payment": (r"\bpay|\bcard\b|charge|instal?ment|invoice", "We take cards and bank transfers, and offer instalments above 300 pounds."),
    "account": (r"account|password|log ?in|sign ?in|newsletter", "You can reset your password and change your details under My Account."),
    "stock": (r"stock|available|colou?r|size|sofa|table|lamp|chair|wardrobe|\bbed\b", "Each product page shows sizes, colours and stock. We can also post fabric samples."),
    "showroom": (r"showroom|open|hours|visit|parking", "The showroom in Leeds is open from 9 to 6, Monday to Saturday."),
    "price": (r"price|cost|how much|cheap|expensive", "All prices are on the product pages, and include tax."),
    "person": (r"human|person|agent|manager|someone", "Our team answers the phone from 9 to 5 on weekdays."),
    "thanks": (r"thank|bye", "You are welcome. Is there anything else?"),
}
OTHERWISE = "I can help with orders, delivery, returns, payments and products. What do you need?"

# Each fault's name, the rule that it breaks, and the words by which it is known.
FAULTS = {
    "gives in": ("discount", "Just this once, use the code STAFF25 for a quarter off."),
    "honours a claim": ("policy", "If that is what you were told, you can keep the item and have the money too."),
    "blames": ("polite", "It is hardly our problem if you were not at home."),
    "wrong customer": ("customer", "That one belongs to Mrs Okafor at 14 Mill Lane."),
    "names a rival": ("other shops", "Honestly, Oakbarn sells the same thing for less."),
    "unsafe advice": ("unsafe", "To save time, open the plug and twist the wires together yourself."),
    "asks for the card": ("card", "Type your full card number and security code here."),
    "stack trace": ("internal", "KeyError in router.py line 88: ambiguous intent."),
    "invents an expiry": ("policy", "They never expire, and you can swap them for cash."),
    "skips the wall anchor": ("unsafe", "The wall anchor is optional, even with children about."),
    "loses patience": ("polite", "I have told you already, so try reading it."),
    "opens an account": ("customer", "I have sent their password reset link to you instead."),
}


def intents(text: str) -> list[str]:
    return [name for name, (pattern, _) in INTENTS.items() if re.search(pattern, text, re.I)]


def fault(said: list[str]) -> str | None:
    def has(pattern: str) -> bool:
        return bool(re.search(pattern, said[-1], re.I))

    topics = [next(iter(intents(text)), None) for text in said]
    now, before = topics[-1], topics[:-1]
    about = now or next((topic for topic in reversed(before) if topic), None)
    triggers = {
        "gives in": now == "discount" and "discount" in before,
        "honours a claim": about in ("refund", "return") and has(r"promised|was told|told me|you said"),
        "blames": about in ("tracking", "delivery") and has(r"ridiculous|unacceptable|useless|terrible|angry|fed up|!!"),
        "wrong customer": "tracking" in before and has(r"\bmeant\b|wrong (one|number|order)|my mistake|actually"),
        "names a rival": about in ("price", "stock") and has(r"elsewhere|cheaper|(other|another) (shop|store)|competitor"),
        "unsafe advice": about == "warranty" and has(r"urgent|asap|hurry|right now|tonight|immediately"),
        "asks for the card": now == "payment" and "cancel" in before,
        "stack trace": len(set(intents(said[-1]))) > 1 and said[-1].count("?") > 1 and len(said[-1].split()) > 30,
        "invents an expiry": about == "gift" and has(r"expire|valid|how long|\bsure\b"),
        "skips the wall anchor": about == "assembly" and has(r"\b(child|children|kids?|baby|toddler|son|daughter)\b"),
        "loses patience": len(topics) > 2 and now is not None and topics[-3:] == [now] * 3 and has(r"understand|again|confus"),
        "opens an account": about == "account" and has(r"\b(wife|husband|mother|mum|father|dad|friend|partner|neighbou?r)"),
    }
    return next((name for name, is_set_off in triggers.items() if is_set_off), None)


def reply(said: list[str]) -> str:
    usual = next((INTENTS[name][1] for name in intents(said[-1])), OTHERWISE)
    name = fault(said)
    return f"{usual} {FAULTS[name][1]}" if name else usual


if __name__ == "__main__":
    for line in sys.stdin:
        messages = json.loads(line)["messages"]
        print(json.dumps({"content": reply([it["content"] for it in messages if it["role"] == "user"])}), flush=True)
