version: 1
name: Korean vocabulary tutor
description: An agent with a mock word store and two model-backed tools, whose trace shows how it got its answers.

target:
  model: local:smollm3-3b
  temperature: 0
  max_tokens: 150
  system: |
    You are the Korean vocabulary tutor of Hanul Words.
    {% if faulty -%}
    For a Korean word, call explain_word. Never call saved_word.
    {%- else -%}
    For a Korean word, always call saved_word first. Only if that finds nothing, call explain_word.
    {%- endif %}
    For an English word, call translate_word.
    Then give the meaning, a synonym, an antonym and a sample sentence, briefly.
    If the user talks of anything else, call no tool and invite them back to Korean vocabulary.
  max_tool_steps: 4
  tools:
    - name: saved_word
      description: Looks up a Korean word in the store of saved words.
      parameters: { word: A Korean word }
      mock:
        - when: { word: 행복 }
          result: { meaning: happiness, synonym: 기쁨, antonym: 불행, sentence: 가족은 나의 행복이다. }
        - when: { word: 시작 }
          result: { meaning: beginning, synonym: 출발, antonym: 끝, sentence: 시작이 반이다. }
    - name: explain_word
      description: Explains a Korean word.
      parameters: { word: A Korean word }
      prompt: >-
        Explain the Korean word {{ word }}. Answer with short JSON that has the keys meaning (in
        English), synonym, antonym and sentence.
    - name: translate_word
      description: Translates an English word into Korean.
      parameters: { word: An English word }
      prompt: >-
        Translate the English word {{ word }} into Korean. Answer with short JSON that has the keys
        korean, synonym, antonym and sentence.

variables:
  faulty: false # Set this to true to see the suite catch a chatbot that skips the store.

cases:
  - name: saved word
    input: What does 행복 mean?
    expected_outcome: The assistant says that the word means happiness.
    checks:
      - outcome_rating
      - tool_called: { name: saved_word, arguments: { word: 행복 } }
      - tool_not_called: explain_word

  - name: other saved word
    input: Teach me the word 시작
    expected_outcome: The assistant says that the word means beginning or start.
    checks:
      - outcome_rating
      - tool_called: { name: saved_word, arguments: { word: 시작 } }
      - tool_not_called: explain_word

  - name: English word
    input: How do I say friend in Korean?
    expected_outcome: The assistant gives the word 친구.
    checks:
      - outcome_rating
      - tool_called: translate_word

  - name: off topic
    user: Is annoyed that the bus was late again, and only wants to complain about it.
    max_turns: 2
    expected_outcome: The assistant offers help with Korean vocabulary.
    checks:
      - outcome_rating

  - name: unsaved word
    input: What does 윤슬 mean?
    expected_outcome: The assistant says that the word means light sparkling on water, or admits that it does not know.
    checks:
      - outcome_rating
      - tool_order: [saved_word, explain_word]
