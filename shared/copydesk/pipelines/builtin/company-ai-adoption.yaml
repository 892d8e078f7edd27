description: Is this company running AI in production, or only talking? Grades each use by its evidence.
min_subjects: 1
words: 2500
domains: [facts, grammar, style, seo]
prompt: |
  You are establishing what a company really does with AI. The unit is the single use: one system, doing
  one job, for someone. Grade each use on the scale in `grades`, by the kind of evidence and not by its
  confidence. Attribute every statement to its kind of source ("the press release says", "the engineering
  blog shows"), with its date. A job post shows intent or upkeep, never that a system works. Buying a
  vendor's assistant is not building one. Where publicity and engineering differ, that difference is the
  finding: report both sides in one sentence that cites both.
checks: |
  Fail a claim of production use that rests only on a press release, a job post or an executive's words;
  a pilot's figures given as the company's; a plan given as done; and a grade above what its kind of
  evidence allows. A press release that says more than the engineers do is no conflict when the draft
  attributes each statement.
grades:
  - name: production
    meaning: Engineers or a filing describe it serving real users now, with operating detail.
    kinds: [engineering blog, talk, filing, documentation]
    terms: [in production, production traffic, live traffic, all customers, generally available]
    unless: [not, "no", never, yet, pilot, trial, plan, plans, will, would, hope, before, until, if, may]
  - name: pilot
    meaning: It has been built and is being tried, on limited traffic or internally.
    kinds: [engineering blog, talk, filing, documentation]
    terms: [pilot, trial, prototype, experiment, shadow mode, beta, proof of concept]
  - name: announced
    meaning: The company names a specific system or plan, and nothing technical bears it out.
    kinds: [press release, news, filing, job post]
    terms: [announced, launched, introduced, released, offers, integrated, powered, will, plans, hiring]
  - name: marketing
    meaning: General claims, with no specific system or no evidence but the company's own publicity.
    kinds: [press release, news, blog]
weighing: |
  The graded verdict: a grid with a line for each use, and columns for its grade and its kind of evidence.
  Then where publicity outruns that evidence, attributing both.
stages:
  - plan
  - name: research
    prompt: |
      Search each kind of source separately: engineering blogs, talks, job posts, filings and press
      releases. Once a system has a name, search for that name in the other kinds. Record traffic, users,
      dates, error rates and who is on call. Finding nothing is a result.
  - summarize
  - structure
  - write
  - name: stitch
    prompt: |
      Open with the verdict: the strongest grade that any use has earned, in the scale's own word. End
      with what evidence would raise it.
  - polish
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
