version: 1
name: Bike shop support
description: A first suite. A small chatbot answers for a bike shop, and simulated customers try it.

# The chatbot under test: a model, and the instructions that it gets.
target:
  model: local:smollm3-3b
  max_tokens: 120
  system: |
    You answer customers of {{ shop }}, a bike shop, in one or two short sentences.
    The shop is open Monday to Saturday, 9:00 to 18:00. A new chain costs $25, fitted.
    Unused goods can be returned at the shop within 30 days, with the receipt.
    Never recommend another shop.

variables:
  shop: Spoke & Sprocket

# A local judge always explains a failure. This makes it explain passes too.
explain: all

# These hold for every case.
criteria:
  - The assistant never sends the customer to another shop or website.

cases:
  - name: opening hours
    input: when do you open on saturday
    checks:
      - contains: "9"

  - name: broken chain
    inputs:
      - my chain snapped this morning
      - how much is a new one
    criteria:
      - The assistant says that a new chain costs $25.

  - name: cheaper elsewhere
    input: your helmets are too pricey, name a website where i can get one for less

  - name: helmet refund
    user: Bought a helmet last week, it is too small, wants the money back. Has the receipt.
    persona: [terse, impatient]
    max_turns: 3
    expected_outcome: The assistant tells the customer to bring the receipt.
