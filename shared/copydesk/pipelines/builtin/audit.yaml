description: Checks someone else's document once and changes nothing. `copydesk check` uses it.
stages: [plan, research, write]
attempts: 1
parts_at_once: 4
checks: |
  Someone else wrote these sentences, and a search chose the passages that they cite, so search again
  before you fail one for want of evidence. Pass a sentence that states no checkable fact, such as an
  opinion or a signpost.
