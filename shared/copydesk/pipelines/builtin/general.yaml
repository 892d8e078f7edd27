description: Any research question. The planner splits it into three to five parts.
stages: [plan, research, summarize, structure, write, stitch, polish]
domains: [facts, grammar, style, seo]
words: 2000
