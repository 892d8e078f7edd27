# The fixed words of a report. A language that is not here gets English.
verified: "Verified: every claim is supported by its sources or was accepted by a person."
quoted: "Quoted: code matched this text to its sources, or a person accepted it."
preview: "This is a preview. It offers the closest passages, not answers."
needs_review: "Needs review: do not publish this until the open items are settled."
running: "Unfinished: the run is still going."
paused: "Unfinished: the run is paused."
failed: "Unfinished: the run failed."
cancelled: "Unfinished: the run was cancelled."
no_evidence: "No evidence: nothing was written."
no_model: "No model wrote or judged this report. Its sentences are quoted from the sources; code checked their wording, and their meaning was not judged."
not_all_quoted: "The exception is wording that a reviewer wrote or accepted, which has no quotation marks."
no_model_audit: "No model judged these claims. Code compared their figures, dates, quotations and wording with the sources; their meaning was not judged."
local_judge: "Some claims were passed by a small local model, which is less reliable than a full judge. The others were compared with the sources by code."
judge_tested: "False claims planted to test the judge: it caught {} of {}."
judge_untested: "The judge was not tested: the operator turned off the false claims that test it."
judge_untestable: "The judge was not tested: no false claim could be made from these sources."
assumption: "Assumed for this report, and not taken from a source: {}"
assumed: assumed
overrode: "Overrode the rule {}"
quotation: "“{}”"
as_of: As of {}
published: published {}
updated: "updated {}"
retrieved: retrieved {}
copy: syndicated copy
private: not public
untitled: Untitled document
contents: Contents
open_items: Open items
gaps: Gaps
searched: Searched for
unread: Sources that could not be read
in_part: in part
worksheet: "Appendix: how the estimates were calculated"
worksheet_line: calc.
references: References
suggestions: Suggestions
decisions: Decisions
about: About this report
claims: Claims
sources: Sources
cited: "{} cited of {} read"
copies: not counting {} syndicated
cost: Cost
run: Run {}, pipeline {}
supported: supported
accepted: accepted
unsupported: unsupported
disputed: disputed
unchecked: unchecked
conflict: conflict
stale: out of date
gap: gap
suggestion: suggestion
critical: critical
major: major
minor: minor
fix: Suggested fix
hint: Select a sentence to see its evidence.
close: Close
evidence: Evidence
checks: Checks passed
by_rules: Code compared its figures, dates and quotations with the evidence.
by_exact: "Code found the same sentence or table cell in the source."
by_nli: "A small local model found that the source implies it."
by_score: Its wording was scored against the evidence.
by_judge: An independent model judged its meaning.
by_person: A person accepted it on their own authority.
not_judged: Its meaning was not judged.
rests_on: Rests on
calculation: Calculation
changes: What changed
since: Compared with run {} of {}.
kept: "Claims that kept their text and verdict: {}."
nothing_changed: Nothing has changed.
before: Before
now: Now
changed: changed
added: added
removed: removed
flagged: flagged
new: new
vanished: vanished
advice: "Our advice:"
advice_checked: "Advice, checked against its reasons"
own_sites_only: "All the evidence comes from the subjects' own websites. No independent source confirms it."
advice_notice: "Advice in this report is the author's own judgement. Its reasons were checked; no source gives it."
did_accepted: "Accepted"
did_acknowledged: "Acknowledged"
did_dropped: "Dropped"
did_edited: "Edited"
did_chose: "Chose {} over {}"
did_sent_back: "Sent back"
did_applied: "Applied what was suggested"
did_dismissed: "Dismissed"
guidance: "Guidance"
edit_cites: "Cited"
reason: "Reason"
undone: "Undone by {}."
dropped: "removed in review"
reviewers_word: "reviewer's statement, not from a source"
reviewers_reading: "reviewer's reading of the source"
