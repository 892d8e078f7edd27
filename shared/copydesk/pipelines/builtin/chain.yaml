description: Research, outline, draft, polish and one final check. Fast and cheap; what fails is marked.
stages:
  - research
  - structure
  - name: write
    prompt: |
      You are writing the whole report, and there will be no revision: a sentence that fails the check is
      published with a mark against it. Keep close to the passages. Open with the answer, and give each
      theme a subheading.
  - polish
words: 1000
attempts: 1
check: final
follow_ups: 0
parts:
  - name: report
    title: Findings
    goal: Answer the question, with its evidence and its limits.
    questions:
      - {text: "{question}", required: true}
      - text: "What limits, risks or exceptions bear on this: {question}"
        topic: Limits
        terms: [limit, limitation, risk, cannot, not supported, only, except]
