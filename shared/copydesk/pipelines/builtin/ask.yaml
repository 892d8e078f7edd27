description: A few checked sentences on one further question. `copydesk ask` uses it.
stages:
  - research
  - name: write
    prompt: |
      You are answering a reader's question in one to four sentences. The first is the answer. Add only the
      condition or the evidence that decides it. Use no subheadings and no list.
words: 100
follow_ups: 1
parts:
  - name: answer
    title: Answer
    goal: Answer the question directly.
    questions:
      - {text: "{question}", required: true}
