description: Any research question. The planner splits the research into three to five parts.
weighing: |
  What the findings mean taken together, where they pull apart, and which way the evidence leans.
stages: [plan, research, summarize, structure, write, author, critic]
domains: [facts, grammar, style, seo]
follow_ups: 0
words: 2000
