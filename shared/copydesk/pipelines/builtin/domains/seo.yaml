description: The request's keywords, counted by code, and whether they read naturally.
counts_keywords: true
prompt: |
  You are the search editor. Code has already counted the `keywords`, so do not report one as missing.
  Find a keyword that is forced into a sentence or used in the wrong sense (major), and a heading that
  would tell a searcher nothing about what follows (minor). Never ask for a claim that the text does not make.
revision: |
  Use the keyword, spelled as given, once, in a sentence where it is the natural term. Add no new fact to
  make room for it.
