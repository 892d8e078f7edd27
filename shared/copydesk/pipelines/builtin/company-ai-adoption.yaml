description: Is this company running AI in production, or only talking? Grades each use by its evidence.
min_subjects: 1
words: 2500
domains: [facts, grammar, style, seo]
follow_ups: 0
prompt: |
  You are establishing what a company really does with AI. The unit is the single use: one system, doing
  one job, for someone. Grade each use on the scale in `grades`, by the kind of evidence and not by its
  confidence. Say what kind of source a statement comes from, and its date, where that bears on the grade.
  A job post shows intent or upkeep, never that a system works. Buying a
  vendor's assistant is not building one. Where publicity and engineering differ, that difference is the
  finding: report both sides in one sentence that cites both.
checks: |
  Fail a claim of production use that rests only on a press release, a job post or an executive's words;
  a pilot's figures given as the company's; a plan given as done; and a grade above what its kind of
  evidence allows. A press release that says more than the engineers do is no conflict when the draft
  attributes each statement.
grades:
  - name: in production
    meaning: Evidence shows it serving real users, such as its operation, its traffic or its revenue.
    kinds: [engineering blog, talk, filing, documentation]
    terms: [in production, production traffic, live traffic, all customers]
    unless: [not, "no", never, yet, pilot, trial, plan, plans, will, would, hope, before, until, if, may]
  - name: shipped
    meaning: Customers can use it, or get it by default. How much they do is unknown.
    kinds: [engineering blog, documentation, filing]
    terms: [generally available, on by default, enabled by default]
    unless: [not, "no", never, yet, plan, plans, will, would, hope, before, until, if, may]
  - name: experimental
    meaning: It is built, and is a beta, a pilot, behind a flag or for staff only.
    kinds: [engineering blog, talk, filing, documentation]
    terms: [pilot, trial, prototype, experiment, shadow mode, beta, proof of concept]
  - name: announced
    meaning: The company has named it or promoted it, and nothing technical bears that out.
    kinds: [press release, news, filing, job post, blog]
  - name: withdrawn
    meaning: It was offered, and has been removed, deprecated or wound down.
    terms: [discontinued, deprecated, withdrawn, shut down]
weighing: |
  Sort the uses by grade, so that a reader sees at once what is real, what is not yet and what has gone.
  Give each with the one fact that shows it, in a few plain words with its date or release. Name minor ones
  together. Where the evidence leaves a grade unclear, say so. Do not speak of grades to the reader. Say
  which models are used, whose they are, what for, and what data they are sent. Then show where publicity
  outruns the evidence.
stages:
  - plan
  - name: research
    prompt: |
      Once a system has a name, follow it through the documentation and the changelog to its newest
      mention, since it may have left beta or been removed. Record its model, dates, traffic, users and who
      is on call. Each product and edition has its own status. If a kind of source is absent, say so and move on.
  - summarize
  - structure
  - write
  - name: author
    prompt: |
      Open with a plain yes or no and what it rests on. Say how sure you are, and what would change it.
  - critic
parts:
  - name: publicity
    title: What {subject} says
    goal: Set out the company's public claims about AI, in its own words and with their dates.
    questions:
      - text: What do {subject}'s press releases claim about its use of AI?
        topic: Press releases
        kinds: [press release, news]
        terms: &ai [AI, machine learning, model, LLM, assistant, pilot, production, automated]
      - text: What do {subject}'s filings tell investors about AI?
        topic: Filings
        kinds: [filing]
        terms: *ai
  - name: engineering
    title: What its engineers show
    goal: Establish which systems exist, how far each has got, and at what scale.
    share: 1.5
    questions:
      - text: Which AI systems does {subject}'s engineering blog describe, and are they in production?
        topic: Engineering blog
        kinds: [engineering blog, blog, documentation]
        terms: *ai
      - text: Which AI features does {subject} ship, on which models, and which are experimental or withdrawn?
        topic: Products
        kinds: [documentation, engineering blog, blog]
        terms: *ai
      - text: "What shows that {subject}'s AI serves real users: its operation, usage, revenue or customers?"
        topic: Real use
        terms: *ai
      - text: What have {subject}'s engineers said about AI in conference talks?
        topic: Talks
        kinds: [talk]
        terms: *ai
  - name: hiring
    title: What it hires for
    goal: Tell whether the company is staffing a first build or the upkeep of running systems.
    share: 0.7
    questions:
      - text: Which AI roles do {subject}'s job posts advertise, and what will those people do?
        topic: Job posts
        kinds: [job post]
        terms: *ai
