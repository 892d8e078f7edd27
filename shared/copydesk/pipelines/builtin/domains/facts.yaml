description: Rules in code, then a judge that audits each claim against its sources.
revision: |
  Make the claim say what its passages say, or cite a passage that does say it. Keep the specifics: going
  vague fixes nothing, and neither does changing a claim's kind. Delete a claim only if no source supports it.
