description: A short checked answer from one researcher and one writer.
stages:
  - research
  - name: write
    prompt: |
      You are writing the whole brief. Open with the answer in a sentence or two. Then give the evidence
      that decides it, and end with what the sources leave open. Use no subheadings below 400 words.
words: 400
follow_ups: 1
parts:
  - name: answer
    title: Findings
    goal: Answer the question directly, with the evidence that decides it.
    questions:
      - {text: "{question}", required: true}
