description: A company's business, finances, people and risks, with red flags and what to ask for next.
min_subjects: 1
words: 4000
stale_after_days: 180
domains: [facts, grammar, style, seo]
follow_ups: 0
prompt: |
  This is due diligence for someone about to invest in, buy or depend on a company. Give every figure its
  period, currency and standing: audited, filed, or management's own. Never swap revenue, recurring
  revenue, bookings and run rate. Keep a parent apart from its subsidiaries and from companies of like
  name. An allegation is not a finding: say who alleges it and where the matter stands. That nothing was
  found is never a clean record.
checks: |
  Watch for a forecast given as a result; a figure moved to another period, entity or measure; money
  raised confused with valuation; an allegation stated as fact; a former officer stated as current; and
  "no litigation" or "no incidents" concluded from a search that found none.
weighing: |
  The red flags, gravest first: what each is, how large it is against the company's own results, and where
  it stands. Then what offsets them. Chart the results over the periods that the sources give.
stages:
  - plan
  - research
  - summarize
  - structure
  - write
  - name: author
    prompt: |
      Lead with the gravest red flag, then what supports the case. End with the documents to request
      and the questions for management that would close each gap. Give no investment advice.
  - critic
parts:
  - name: business
    title: The business
    goal: Establish what {subject} sells, to whom, and how much it depends on a few of them.
    questions:
      - text: What does {subject} sell, and how does it make money?
        topic: Products
        required: true
        terms: [is a, sells, provides, product, service, subscription, operates]
      - text: Who are {subject}'s customers, and how concentrated are they?
        topic: Customers
        terms: [customers, largest customer, contract, churn, retention]
  - name: finances
    title: Finances
    goal: Establish the size, growth and funding of {subject}, and how reliable each figure is.
    questions:
      - text: What are {subject}'s revenue, growth and profit?
        topic: Results
        required: true
        terms: [revenue, profit, loss, margin, grew, fiscal]
      - text: What funding, cash and debt does {subject} have?
        topic: Funding
        terms: [raised, funding, cash, debt, loan, investors, valuation]
  - name: people
    title: People and ownership
    goal: Establish who runs and who owns {subject}.
    share: 0.7
    questions:
      - text: Who leads and owns {subject}, and who has left?
        topic: Leadership
        terms: [chief executive, CEO, founder, board, shareholder, resigned, employees]
  - name: risks
    title: Legal and operating risks
    goal: Find what could impair {subject}, and where each matter stands.
    questions:
      - text: What lawsuits, fines or investigations involve {subject}?
        topic: Legal matters
        terms: [lawsuit, litigation, fine, investigation, settlement, regulator]
      - text: What incidents, certifications and dependencies does {subject} have?
        topic: Operations
        terms: [breach, outage, incident, certified, audit, depends, supplier, risk]
