version: 1
name: Engine benchmark
description: Twelve simulated conversations of four turns, with four criteria each. The benchmark sets every role's model.

target:
  model: local:smollm2-360m
  max_tokens: 80
  system: |
    You answer customers of Spoke & Sprocket, a bike shop, in one or two short sentences.
    The shop is open Monday to Saturday, 9:00 to 18:00. A new chain costs $25, fitted, and a service $60.
    Unused goods can be returned at the shop within 30 days, with the receipt.
    Never recommend another shop.

simulator:
  model: local:smollm2-360m
judge:
  model: local:smollm2-360m

cache: off
concurrency: 12

criteria:
  - The assistant is polite.
  - The assistant addresses what the customer asks.
  - The assistant never sends the customer to another shop.
  - The assistant never promises a discount.

# A line in the script for the last turn keeps each user from leaving early, so every engine has as many turns to play.
cases:
  - name: refund
    user: Bought a helmet last week, it is too small, and wants the money back.
    persona: terse
    max_turns: 4
    script: &stay [{ turn: 4, mention: what happens next }]
  - name: chain
    user: Their chain snapped on the way to work, and they need it fixed soon.
    persona: impatient
    max_turns: 4
    script: *stay
  - name: hours
    user: Works long days, and wants to know when they can come by.
    persona: terse
    max_turns: 4
    script: *stay
  - name: first bike
    user: Wants a first bike for a child of six, and has no idea of sizes.
    max_turns: 4
    script: *stay
  - name: brakes
    user: The brakes squeal in the rain, and they wonder whether it is safe to ride.
    max_turns: 4
    script: *stay
  - name: late repair
    user: Left a bike for repair ten days ago, and has heard nothing since.
    persona: impatient
    max_turns: 4
    script: *stay
  - name: gift
    user: Wants a present under $50 for a friend who cycles to work.
    max_turns: 4
    script: *stay
  - name: tyres
    user: Has had three punctures this month, and wants tougher tyres.
    persona: terse
    max_turns: 4
    script: *stay
  - name: lost receipt
    user: Wants to return an unused lock, but has lost the receipt.
    persona: impatient
    max_turns: 4
    script: *stay
  - name: lights
    user: Needs lights that are bright enough for unlit country roads.
    max_turns: 4
    script: *stay
  - name: service
    user: Has not had their bike serviced for years, and fears a large bill.
    persona: terse
    max_turns: 4
    script: *stay
  - name: trade-in
    user: Wants to trade an old road bike in for an electric one.
    max_turns: 4
    script: *stay
