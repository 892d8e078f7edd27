description: Which rules apply, what they require, by when, and what happens otherwise.
words: 3500
stale_after_days: 180
domains: [facts, grammar, style, seo]
follow_ups: 0
prompt: |
  This is a regulatory briefing for people who must comply. Work from the legal text, and give the article
  or section of each duty. Keep binding law apart from guidance, proposals and commentary, and name the
  jurisdiction. Keep the text's own force: "must", "should" and "may" are different duties. Adoption,
  entry into force and the date from which a duty applies are different dates. Give every threshold with
  its exemptions. Say what the rules state. Advice is on practical steps, and leaves how the law applies to counsel.
checks: |
  Watch for a proposal or guidance stated as law; "may" or "should" hardened into "must"; a dropped
  exemption or threshold; a duty put on the wrong party or jurisdiction; a maximum penalty given as the
  usual one; and a text that a later source amends or repeals.
weighing: |
  What this reader must do, and by when: a grid with a line for each duty, in order of urgency, and columns
  for what triggers it, its deadline and its article. Then where duties interact, and which carry most risk.
stages:
  - plan
  - research
  - summarize
  - structure
  - write
  - name: author
    prompt: |
      Say whether the rules apply and on what that depends. End with the first steps to take, and the
      points that need counsel.
  - critic
parts:
  - name: scope
    title: What applies, and to whom
    goal: Identify the instruments, their standing, and who is in and out of scope.
    questions:
      - text: "Which laws and rules apply, and to whom? {question}"
        topic: Scope
        required: true
        terms: [applies to, scope, regulation, law, act, directive, covered]
      - text: "Which thresholds and exemptions are there? {question}"
        topic: Exemptions
        terms: [exempt, exemption, does not apply, threshold, fewer than, unless]
  - name: duties
    title: Duties
    goal: Set out what must be done, by whom, and what must be kept as proof.
    share: 1.5
    questions:
      - text: "What is required, and what is prohibited? {question}"
        topic: Requirements
        required: true
        terms: [must, shall, required, prohibited, obligation, records, notify]
  - name: enforcement
    title: Deadlines and enforcement
    goal: Set out when each duty applies, who enforces it and with what penalties.
    questions:
      - text: "From when do the duties apply, and what is about to change? {question}"
        topic: Deadlines
        terms: [in force, applies from, deadline, transition, within, amendment, proposal]
      - text: "Who enforces the rules, and with what penalties? {question}"
        topic: Penalties
        terms: [fine, penalty, authority, enforce, sanction]
