verified: "Vérifié : chaque affirmation est étayée par ses sources ou a été acceptée par une personne."
quoted: "Cité : un programme a comparé ce texte à ses sources, ou une personne l’a accepté."
preview: "Ceci est un aperçu. Il propose les passages les plus proches, et non des réponses."
needs_review: "À relire : ne pas publier avant d’avoir réglé les points en suspens."
running: "Inachevé : l’exécution est en cours."
paused: "Inachevé : l’exécution est en pause."
failed: "Inachevé : l’exécution a échoué."
cancelled: "Inachevé : l’exécution a été annulée."
no_evidence: "Aucune preuve : rien n’a été rédigé."
no_model: "Aucun modèle n’a rédigé ni évalué ce rapport. Ses phrases sont citées des sources ; un programme en a vérifié le libellé, mais leur sens n’a pas été évalué."
not_all_quoted: "Fait exception le texte qu’un relecteur a rédigé ou accepté, qui figure sans guillemets."
no_model_audit: "Aucun modèle n’a évalué ces affirmations. Un programme a comparé leurs chiffres, dates, citations et libellé aux sources ; leur sens n’a pas été évalué."
local_judge: "Certaines affirmations ont été validées par un petit modèle local, moins fiable qu’un évaluateur complet. Les autres ont été comparées aux sources par un programme."
judge_tested: "Affirmations fausses glissées pour tester le juge : il en a relevé {} sur {}."
judge_untested: "Le juge n’a pas été testé : l’opérateur a désactivé les affirmations fausses qui le testent."
judge_untestable: "Le juge n’a pas été testé : ces sources n’ont permis de former aucune affirmation fausse."
assumption: "Hypothèse de ce rapport, qui ne vient d’aucune source : {}"
assumed: hypothèse
overrode: "Règle outrepassée – {}"
quotation: "« {} »"
as_of: À la date du {}
published: publié le {}
updated: "mis à jour {}"
retrieved: consulté le {}
copy: reprise
private: non public
untitled: Document sans titre
contents: Sommaire
open_items: Points en suspens
gaps: Lacunes
searched: Recherches
unread: Sources illisibles
in_part: en partie
worksheet: Détail des calculs
worksheet_line: calc.
references: Références
suggestions: Suggestions
decisions: Décisions
about: À propos de ce rapport
claims: Affirmations
sources: Sources
cited: "{} citée(s) sur {} lue(s)"
copies: hors reprises ({})
cost: Coût
run: Exécution {}, pipeline {}
supported: étayé
accepted: accepté
unsupported: non étayé
disputed: contesté
unchecked: non vérifié
conflict: contradiction
stale: périmé
gap: lacune
suggestion: suggestion
critical: critique
major: majeur
minor: mineur
fix: Correction proposée
hint: Sélectionnez une phrase pour voir ses preuves.
close: Fermer
evidence: Preuves
checks: Contrôles réussis
by_rules: Un programme a comparé ses chiffres, dates et citations aux preuves.
by_exact: "Un programme a trouvé la même phrase ou cellule dans la source."
by_nli: "Un petit modèle local a estimé qu’elle découle de la source."
by_score: Son libellé a été noté au regard des preuves.
by_judge: Un modèle indépendant en a évalué le sens.
by_person: Une personne l’a acceptée sous sa propre responsabilité.
not_judged: Son sens n’a pas été évalué.
rests_on: Repose sur
calculation: Calcul
changes: Modifications
since: Par rapport à l’exécution {} du {}.
kept: "Affirmations au texte et au verdict inchangés : {}."
nothing_changed: Rien n’a changé.
before: Avant
now: Maintenant
changed: modifié
added: ajouté
removed: supprimé
flagged: signalé
new: nouveau
vanished: disparu
advice: "Notre conseil :"
advice_checked: "Conseil, vérifié au regard de ses motifs"
own_sites_only: "Tous les éléments proviennent des sites des acteurs étudiés. Aucune source indépendante ne les confirme."
advice_notice: "Ce qui est signalé comme conseil relève du jugement de l'auteur. Ses motifs ont été vérifiés ; il ne provient d'aucune source."
did_accepted: "Accepté"
did_acknowledged: "Pris en compte"
did_dropped: "Supprimé"
did_edited: "Modifié"
did_chose: "{} retenu plutôt que {}"
did_sent_back: "Renvoyé"
did_applied: "Suggestion appliquée"
did_dismissed: "Écarté"
guidance: "Consigne"
edit_cites: "Passage cité"
reason: "Motif"
undone: "Annulé par {}."
dropped: "supprimé à la relecture"
reviewers_word: "affirmation du relecteur, non tirée d’une source"
reviewers_reading: "lecture de la source par le relecteur"
