description: Each competitor's offer, pricing, customers and direction, and where it is exposed.
min_subjects: 1
words: 3500
domains: [facts, grammar, style, seo]
follow_ups: 0
prompt: |
  This is competitive intelligence for people who will sell or build against these companies. Keep what a
  competitor claims apart from what it ships, and what it ships apart from what customers are shown to
  use. Date every move. Read direction from release notes, price changes and hiring, and label that
  reading as analysis. Be fair: a rival's strength that is played down will surprise the reader later.
checks: |
  Watch for a roadmap item stated as shipped; a logo or a pilot stated as a customer; a self-reported market
  share or superlative given as fact; an old price given as current; and motives ascribed with no evidence.
weighing: |
  Where each competitor wins and where it is exposed, against the others and for which buyer.
stages:
  - plan
  - research
  - summarize
  - structure
  - write
  - name: author
    prompt: |
      End with the signals to watch, and what each would mean.
  - critic
dimensions:
  - name: Positioning
    terms: [is a, designed for, built for, market, segment, teams, enterprise]
  - name: Pricing
    terms: [price, cost, per month, plan, free, discount, billed]
  - name: Customers
    terms: [customers, users, case study, revenue, contract, adopted]
  - name: Recent moves
    terms: [launched, announced, released, acquired, raised, partnership, hiring]
  - name: Weaknesses
    terms: [limit, not supported, does not, cannot, outage, complaint, deprecated]
parts:
  - name: competitor
    title: "{subject}"
    goal: Show what {subject} sells, to whom, at what price, where it is heading and where it is weak.
    for_each: subject
    questions:
      - text: What does {subject} sell?
        topic: The offer
        required: true
        terms: [is a, is an, product, service, platform, provides, offers, sells]
      - text: "{subject}: {dimension}"
        topic: "{dimension}"
        for_each: dimension
