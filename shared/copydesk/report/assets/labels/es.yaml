verified: "Verificado: cada afirmación está respaldada por sus fuentes o fue aceptada por una persona."
quoted: "Citado: un programa cotejó este texto con sus fuentes, o una persona lo aceptó."
preview: "Esto es una vista previa. Ofrece los pasajes más cercanos, no respuestas."
needs_review: "Requiere revisión: no lo publique hasta resolver los puntos pendientes."
running: "Incompleto: la ejecución sigue en curso."
paused: "Incompleto: la ejecución está en pausa."
failed: "Incompleto: la ejecución falló."
cancelled: "Incompleto: la ejecución se canceló."
no_evidence: "Sin pruebas: no se redactó nada."
no_model: "Ningún modelo redactó ni evaluó este informe. Sus frases son citas de las fuentes; un programa comprobó su literalidad, pero su sentido no se evaluó."
not_all_quoted: "La excepción es el texto que escribió o aceptó un revisor, que va sin comillas."
no_model_audit: "Ningún modelo evaluó estas afirmaciones. Un programa comparó sus cifras, fechas, citas y redacción con las fuentes; su sentido no se evaluó."
local_judge: "Algunas afirmaciones las aprobó un pequeño modelo local, menos fiable que un evaluador completo. Las demás las comparó un programa con las fuentes."
judge_tested: "Afirmaciones falsas introducidas para probar al juez: detectó {} de {}."
judge_untested: "No se probó al juez: el operador desactivó las afirmaciones falsas que lo prueban."
judge_untestable: "No se probó al juez: con estas fuentes no se pudo formar ninguna afirmación falsa."
assumption: "Supuesto de este informe, que no procede de ninguna fuente: {}"
assumed: supuesto
overrode: "Regla anulada – {}"
quotation: "«{}»"
as_of: A fecha de {}
published: publicado el {}
updated: "actualizado {}"
retrieved: consultado el {}
copy: reproducción
private: no público
untitled: Documento sin título
contents: Índice
open_items: Puntos pendientes
gaps: Lagunas
searched: Búsquedas
unread: Fuentes que no se pudieron leer
in_part: en parte
worksheet: Hoja de cálculos
worksheet_line: cálc.
references: Referencias
suggestions: Sugerencias
decisions: Decisiones
about: Acerca de este informe
claims: Afirmaciones
sources: Fuentes
cited: "{} citada(s) de {} leída(s)"
copies: sin contar reproducciones ({})
cost: Coste
run: Ejecución {}, flujo {}
supported: con respaldo
accepted: aceptada
unsupported: sin respaldo
disputed: en disputa
unchecked: sin comprobar
conflict: contradicción
stale: desactualizado
gap: laguna
suggestion: sugerencia
critical: crítico
major: grave
minor: leve
fix: Corrección sugerida
hint: Seleccione una frase para ver sus pruebas.
close: Cerrar
evidence: Pruebas
checks: Comprobaciones superadas
by_rules: Un programa comparó sus cifras, fechas y citas con las pruebas.
by_exact: "Un programa encontró la misma frase o celda en la fuente."
by_nli: "Un pequeño modelo local determinó que se deduce de la fuente."
by_score: Su redacción se puntuó frente a las pruebas.
by_judge: Un modelo independiente evaluó su sentido.
by_person: Una persona la aceptó bajo su responsabilidad.
not_judged: Su sentido no se evaluó.
rests_on: Se basa en
calculation: Cálculo
changes: Cambios
since: Respecto a la ejecución {} del {}.
kept: "Afirmaciones con el mismo texto y veredicto: {}."
nothing_changed: No ha cambiado nada.
before: Antes
now: Ahora
changed: modificada
added: añadida
removed: eliminada
flagged: señalada
new: nueva
vanished: desaparecida
advice: "Nuestro consejo:"
advice_checked: "Consejo, contrastado con sus motivos"
own_sites_only: "Todas las pruebas proceden de los sitios web de las propias partes analizadas. Ninguna fuente independiente las confirma."
advice_notice: "Lo señalado como consejo es criterio del autor. Se comprobaron sus motivos; no procede de ninguna fuente."
did_accepted: "Aceptado"
did_acknowledged: "Se tomó nota"
did_dropped: "Eliminado"
did_edited: "Editado"
did_chose: "Se eligió {} en lugar de {}"
did_sent_back: "Devuelto"
did_applied: "Sugerencia aplicada"
did_dismissed: "Descartado"
guidance: "Indicaciones"
edit_cites: "Pasaje citado"
reason: "Motivo"
undone: "Deshecho por {}."
dropped: "eliminado en la revisión"
reviewers_word: "afirmación del revisor, no procede de una fuente"
reviewers_reading: "lectura de la fuente por el revisor"
