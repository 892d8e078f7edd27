# A comparison that fits a context of 8,000 tokens, in few calls.
extends: tech-comparison
stages: [research, write, stitch]
domains: [facts]
follow_ups: 0
attempts: 2
words: 200
parts:
  - name: deep-dive
    title: "{subject}"
    goal: Show how {subject} does on each dimension.
    for_each: subject
    questions:
      - {text: "What are the {dimension} of {subject}?", topic: "{dimension}", for_each: dimension}
