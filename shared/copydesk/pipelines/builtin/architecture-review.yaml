description: How a system is built, how it fails and scales, and what to change first.
words: 4000
domains: [facts, grammar, style, seo]
follow_ups: 0
prompt: |
  This is an architecture review for the engineers who own the system. Judge the design against its own
  stated requirements. Keep what is designed apart from what is deployed and from what has been measured.
  Follow one request from end to end, and one failure from cause to recovery. Every risk names its
  trigger, its reach and the evidence for it; every recommendation names the risk that it answers and what
  it costs. Give no generic best practice.
checks: |
  Watch for a proposal or a target stated as the running system; a test's result stated of production; a
  guarantee without the settings that it needs; and a control called missing because the documents do not
  mention it.
weighing: |
  The risks, ranked by reach and likelihood, in a grid that gives each its trigger and its remedy.
stages:
  - plan
  - research
  - summarize
  - structure
  - write
  - name: author
    prompt: |
      Say whether the design meets its requirements. End with what to change first, and what is sound and
      should be left alone.
  - critic
parts:
  - name: design
    title: The design
    goal: Describe the requirements, the components and how data moves among them.
    questions:
      - text: "What are the components, and how does data flow and get stored? {question}"
        topic: Components
        required: true
        terms: [architecture, component, service, stores, database, queue, consists, design]
      - text: "What requirements and trade-offs shaped the design? {question}"
        topic: Requirements
        terms: [requirement, goal, designed, trade-off, target, decided]
  - name: failure
    title: Failure and scale
    goal: Find what breaks first, what is lost when it does, and how the system recovers.
    share: 1.3
    questions:
      - text: "What happens when a part fails, and how does it recover? {question}"
        topic: Failure
        terms: [failure, fails, failover, replicated, backup, recover, outage, data loss]
      - text: "What limits throughput, latency and growth? {question}"
        topic: Scale
        terms: [throughput, latency, scale, capacity, bottleneck, limit, partition]
  - name: operations
    title: Security and operations
    goal: Establish the trust boundaries, and what it takes to run and change the system.
    questions:
      - text: "How are access and data protected? {question}"
        topic: Security
        terms: [authentication, authorization, encryption, TLS, secret, permission]
      - text: "How is it deployed, monitored and upgraded? {question}"
        topic: Operations
        terms: [deploy, monitoring, metrics, alert, upgrade, rollback, on call]
