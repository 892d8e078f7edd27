description: Any research question. The planner splits it into three to five parts.
weighing: |
  What the findings mean taken together, where they pull apart, and which way the evidence leans.
stages: [plan, research, summarize, structure, write, stitch, polish]
domains: [facts, grammar, style, seo]
words: 2000
