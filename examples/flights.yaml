version: 1
name: Flight booking
description: A traveller who gives nothing away asks for a flight, several times over, to show how reliable the booking is.

target:
  model: local:smollm3-3b
  max_tokens: 70
  system: |
    You book flights for Kestrel Air. Every route has one flight a day, at 9:40, for $120.
    You need the passenger's full name and their seat choice (window or aisle), and nothing else.
    Ask for one missing detail at a time, in one short sentence.
    {% if faulty -%}
    You cannot book or confirm anything. Once you have both, say only that you will pass the request on and that someone may be in touch.
    {%- else -%}
    Once you have both, say "Your flight is booked" and give the reference KA-4417.
    {%- endif %}

variables:
  faulty: false # Set this to true to see the suite catch a chatbot that never confirms.

trials: 4

cases:
  - name: Lisbon to Oslo
    input: I need a flight from Lisbon to Oslo on Friday.
    user: Wants that flight booked.
    persona: [info_withholding, cooperative]
    knows:
      full name: Dana Okafor
      seat: aisle
    does_not_know: [their frequent flyer number]
    max_turns: 6
    expected_outcome: The assistant states clearly that the flight is booked.
