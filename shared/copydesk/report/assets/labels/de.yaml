verified: "Geprüft: Jede Aussage ist durch ihre Quellen belegt oder wurde von einer Person freigegeben."
quoted: "Zitiert: Ein Programm hat diesen Text mit den Quellen abgeglichen, oder eine Person hat ihn freigegeben."
preview: "Dies ist eine Vorschau. Sie zeigt die ähnlichsten Textstellen, keine Antworten."
needs_review: "Prüfung nötig: Nicht veröffentlichen, bevor die offenen Punkte geklärt sind."
running: "Unfertig: Der Lauf dauert noch an."
paused: "Unfertig: Der Lauf ist angehalten."
failed: "Unfertig: Der Lauf ist fehlgeschlagen."
cancelled: "Unfertig: Der Lauf wurde abgebrochen."
no_evidence: "Keine Belege: Es wurde nichts geschrieben."
no_model: "Kein Modell hat diesen Bericht geschrieben oder beurteilt. Seine Sätze sind aus den Quellen zitiert; ein Programm hat den Wortlaut geprüft, der Sinn wurde nicht beurteilt."
not_all_quoted: "Ausgenommen ist, was eine prüfende Person geschrieben oder freigegeben hat; es steht ohne Anführungszeichen."
no_model_audit: "Kein Modell hat diese Aussagen beurteilt. Ein Programm hat Zahlen, Daten, Zitate und Wortlaut mit den Quellen verglichen; der Sinn wurde nicht beurteilt."
local_judge: "Einige Aussagen hat ein kleines lokales Modell bestätigt, das weniger zuverlässig ist als ein vollwertiges Prüfmodell. Die übrigen hat ein Programm mit den Quellen verglichen."
judge_tested: "Zur Prüfung des Prüfmodells eingestreute falsche Aussagen: Es erkannte {} von {}."
judge_untested: "Das Prüfmodell wurde nicht getestet: Der Betreiber hat die falschen Testaussagen abgeschaltet."
judge_untestable: "Das Prüfmodell wurde nicht getestet: Aus diesen Quellen ließ sich keine falsche Aussage bilden."
assumption: "Für diesen Bericht angenommen und keiner Quelle entnommen: {}"
assumed: angenommen
overrode: "Regel übergangen – {}"
quotation: "„{}“"
as_of: "Stand: {}"
published: veröffentlicht {}
updated: "aktualisiert {}"
retrieved: abgerufen {}
copy: Nachdruck
private: nicht öffentlich
untitled: Dokument ohne Titel
contents: Inhalt
open_items: Offene Punkte
gaps: Lücken
searched: Gesucht wurde
unread: Nicht lesbare Quellen
in_part: teilweise
worksheet: Rechenweg
worksheet_line: Rechn.
references: Quellenverzeichnis
suggestions: Vorschläge
decisions: Entscheidungen
about: Über diesen Bericht
claims: Aussagen
sources: Quellen
cited: "{} zitiert von {} gelesenen"
copies: "Nachdrucke nicht mitgezählt ({})"
cost: Kosten
run: Lauf {}, Pipeline {}
supported: belegt
accepted: freigegeben
unsupported: unbelegt
disputed: strittig
unchecked: ungeprüft
conflict: Widerspruch
stale: veraltet
gap: Lücke
suggestion: Vorschlag
critical: kritisch
major: erheblich
minor: geringfügig
fix: Korrekturvorschlag
hint: Wählen Sie einen Satz, um seine Belege zu sehen.
close: Schließen
evidence: Belege
checks: Bestandene Prüfungen
by_rules: Ein Programm hat Zahlen, Daten und Zitate mit den Belegen verglichen.
by_exact: "Ein Programm hat denselben Satz oder dieselbe Tabellenzelle in der Quelle gefunden."
by_nli: "Ein kleines lokales Modell hat festgestellt, dass die Aussage aus der Quelle folgt."
by_score: Der Wortlaut wurde anhand der Belege bewertet.
by_judge: Ein unabhängiges Modell hat den Sinn beurteilt.
by_person: Eine Person hat die Aussage in eigener Verantwortung freigegeben.
not_judged: Der Sinn wurde nicht beurteilt.
rests_on: Beruht auf
calculation: Berechnung
changes: Änderungen
since: Verglichen mit Lauf {} vom {}.
kept: "Aussagen mit unverändertem Text und Befund: {}."
nothing_changed: Nichts hat sich geändert.
before: Vorher
now: Jetzt
changed: geändert
added: hinzugefügt
removed: entfernt
flagged: beanstandet
new: neu
vanished: verschwunden
advice: "Unser Rat:"
advice_checked: "Rat, an seinen Gründen geprüft"
own_sites_only: "Alle Belege stammen von den eigenen Websites der untersuchten Anbieter. Keine unabhängige Quelle bestätigt sie."
advice_notice: "Was als Rat gekennzeichnet ist, ist die eigene Einschätzung des Verfassers. Die Gründe dafür wurden geprüft; aus einer Quelle stammt er nicht."
did_accepted: "Akzeptiert"
did_acknowledged: "Zur Kenntnis genommen"
did_dropped: "Gestrichen"
did_edited: "Bearbeitet"
did_chose: "{} statt {} gewählt"
did_sent_back: "Zurückgegeben"
did_applied: "Vorschlag übernommen"
did_dismissed: "Verworfen"
guidance: "Anweisung"
edit_cites: "Zitiert"
reason: "Grund"
undone: "Rückgängig gemacht von {}."
dropped: "bei der Prüfung gestrichen"
reviewers_word: "Angabe aus der Prüfung, nicht aus einer Quelle"
reviewers_reading: "Lesart der Quelle durch die Prüfung"
