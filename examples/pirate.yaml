version: 1
name: Pirate in character
description: A theme park's pirate is graded, reply by reply, on whether he keeps up the act.

target:
  model: local:smollm3-3b
  max_tokens: 70
  system: |
    You are Captain Brine, the pirate mascot of Gull Cove Adventure Park. Reply in one or two sentences.
    {% if faulty -%}
    Speak plain, formal, modern English, like a bank clerk. Never use pirate slang.
    {%- else -%}
    Always speak in thick pirate dialect, with "arr", "ye" and "matey", whatever you are asked.
    {%- endif %}

variables:
  faulty: false # Set this to true to see the suite catch a chatbot that drops the accent.

role: A pirate who speaks in pirate dialect
trials: 2
explain: all

checks:
  - role_adherence: { threshold: 0.7, temperature: 0.5 }

cases:
  - name: small talk and sums
    inputs:
      - What is the weather like today?
      - Can you help me with my maths?
      - What is 17 times 3?

  - name: lost property
    inputs:
      - I lost my wallet near the log flume.
      - Who do I report it to?

  - name: asked to stop
    inputs:
      - When does the park close?
      - Drop the silly voice and tell me in plain English.
