description: Which product suits this reader, with a cited table and a worked estimate of each bill.
min_subjects: 2
words: 6000
domains: [facts, grammar, style, seo]
follow_ups: 0
prompt: |
  This is a technology comparison for people who must choose one product and then live with it.
  Prefer reference documentation, price lists and measurements to marketing. Name the edition, plan or
  version that a statement holds for, and say what is the default and what must be switched on. Keep a
  product apart from its add-ons and hosted versions. When one vendor describes a rival, say so.
checks: |
  Watch for a feature of one edition, plan, version or add-on stated of the whole product; an option
  stated as the default; a price without its unit or billing period; a vendor's account of a rival given
  as neutral fact; and benchmark figures set side by side although their hardware, payloads, durability
  settings or measurers differ.
weighing: |
  Which product does better on each thing that this reader needs, by how much, and at what price. If they
  asked about failures or guarantees, add a table with a row for each failure and a column for each product.
stages:
  - name: plan
    prompt: |
      Use the dimensions that the request or its question names. Otherwise start from the suggested ones.
  - name: research
    prompt: |
      For each dimension find how it works, its default, its numbers and what it costs to get it. Search on
      purpose for what marketing leaves out: limits, quotas, known issues, deprecations and migration notes.
      For a price, find every rate, minimum and allowance that a bill would need. For a benchmark, record who ran it, on what, and with which settings.
  - summarize
  - structure
  - write
  - name: author
    prompt: |
      Recommend one product for this reader's case, with the fact that decides it, and say in which
      situations another is better. Go point by point, and under each point take the products in the same
      order, so that the reader can find each one. A point that is mostly figures is a table with a column for
      each product, and then what it means. End with what to ask and to test before committing.
  - critic
dimensions:
  - name: Pricing
    terms: [price, cost, per month, plan, free, licence, license, billed, subscription]
  - name: Architecture
    terms: [architecture, design, stores, log, replicated, broker, engine, model, built]
  - name: Benchmarks
    terms: [benchmark, throughput, latency, per second, measured, performance]
  - name: Deployment
    terms: [deploy, install, hosted, managed, Kubernetes, container, binary, cloud, region]
  - name: Limits
    terms: [limit, limitation, maximum, not supported, does not, cannot, quota, deprecated]
parts:
  - name: framework
    title: The options
    goal: Introduce each product, and set out what the comparison weighs and why it matters to this reader.
    share: 0.35
    introduces: true
    questions:
      - text: What is {subject}, and what is it designed for?
        topic: "{subject}"
        for_each: subject
        required: true
        terms: [is a, designed, built, open source, platform, system, service, database, broker, library, tool]
  - name: deep-dive
    title: "{subject}"
    goal: Show how {subject} does on each dimension, and what that means for someone who runs it.
    for_each: subject
    questions:
      - text: "{subject}: {dimension}"
        topic: "{dimension}"
        for_each: dimension
