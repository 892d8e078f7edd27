description: How hard it would be to leave each vendor.
min_subjects: 1
words: 900
domains: [facts, legal]
prompt: The reader is about to sign a contract, and wants to know the way out first.
stages:
  - research
  - name: objections
    kind: notes
    prompt: List the three objections that a sceptical buyer would raise to these findings.
  - write
  - stitch
parts:
  - name: vendor
    title: Leaving {subject}
    goal: Show what ties a customer to {subject}.
    for_each: subject
    questions:
      - text: Can {subject} be self-hosted?
        topic: Self-hosting
        required: true
        terms: [self-hosted, managed, open source, licence]
      - text: How is {subject} billed?
        topic: Commitment
        terms: [billed, billing, annual, subscription]
