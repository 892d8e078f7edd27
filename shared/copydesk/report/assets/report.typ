// Every word comes from `data`, as a string. Nothing here evaluates one, imports a package or reads a file.
#let data = json(bytes(sys.inputs.page))
#let (ink, quiet, rule, wash, accent) = ("#1b2230", "#5b6475", "#dde1e8", "#f5f6f8", "#1f4e9e").map(rgb)
#let tones = (
  "": (rule, wash),
  good: (rgb("#17663a"), rgb("#eaf6ee")),
  bad: (rgb("#b3261e"), rgb("#fdeeec")),
)
#let alarm = tones.bad.first()
#let direction(of) = if of.rtl { rtl } else { ltr }
#let near(of) = if of.rtl { "right" } else { "left" }

#set document(title: data.title)
#set text(font: data.fonts, size: 10pt, fill: ink, lang: data.language, dir: direction(data), hyphenate: false)
#set par(leading: 0.75em, spacing: 1.25em)
#set page(
  paper: "a4",
  flipped: data.wide,
  margin: (x: 22mm, top: 22mm, bottom: 24mm),
  footer: context grid(
    columns: (1fr, auto),
    text(8pt, alarm, weight: "bold", data.warning), text(8pt, quiet, str(here().page())),
  ),
)
#show title: set text(21pt, weight: "bold")
#show title: set par(leading: 0.5em)
#show heading.where(level: 1): it => block(
  width: 100%, above: 2em, below: 0.9em, inset: (bottom: 6pt), stroke: (bottom: 0.5pt + rule), sticky: true,
  text(14pt, it.body),
)
#show heading: set block(above: 1.6em, below: 0.85em)
#show heading: set text(11pt)

// A word that is wider than its column would run over the next one.
#let breakable(words) = {
  show regex("[\\x21-\\x7e]{30,}"): it => it.text.clusters().chunks(6).map(array.join).map(box).join()
  words
}

#show regex("[0-9A-Za-z]{60,}"): it => it.text.clusters().chunks(6).map(array.join).map(box).join()

#let mono(words) = text(0.88em, font: "DejaVu Sans Mono", style: "normal", words)

#let span(it) = {
  let said = it.pieces.map(((words, style)) => if style == "code" { mono(words) } else if style == "strong" { strong(words) } else { words }).join()
  let words = if it.style == "strong" { strong(it.text) }
    else if it.style == "advice" { text(rgb("#54399a"), if data.italic { emph(said) } else { said }) }
    else if it.style == "emphasis" and data.italic { emph(it.text) }
    else if it.style == "quiet" { text(quiet, it.text) }
    else if it.style == "cite" { text(0.8em, accent, it.text) }
    else if it.style == "flag" { text(0.85em, alarm, weight: "bold", it.text) }
    else { said }
  if it.url != "" { link(it.url, text(accent, dir: ltr, words)) }
  else if it.anchor != "" { link(label(it.anchor), words) }
  else if it.style in ("quiet", "emphasis") { text(dir: direction(it), words) }
  else { words }
}

#let spans(all) = for (at, each) in all.enumerate() {
  let before-cite = at + 1 < all.len() and all.at(at + 1).style == "cite"
  if each.text == " " and before-cite { "\u{a0}" }
  else { span(each) + if each.style == "cite" and before-cite { sym.wj } }
}

#let paragraph(it) = {
  set text(dir: direction(it))
  block(width: 100%, par(spans(it.spans)))
}

#let callout(it) = {
  let (edge, fill) = tones.at(it.tone)
  set text(9pt)
  set par(spacing: 1em)
  block(
    width: 100%, fill: fill, inset: 10pt, stroke: ((near(data)): 2.5pt + edge),
    breakable: it.lines.map(each => each.length).sum() > 1500,
    {
      show strong: set text(edge) if it.tone != ""
      it.lines.map(paragraph).join()
    },
  )
}

#let grid-of(it) = {
  let cells = it.lines.map(each => table.cell(breakable: each.length * it.columns > 2500, breakable(paragraph(each))))
  set text(8.5pt)
  set par(leading: 0.6em)
  show table.cell: cell => if cell.x == 0 or cell.y == 0 { set text(weight: "bold"); cell } else { cell }
  table(
    columns: it.widths.map(each => each * 1fr), inset: (x: 5pt, y: 6.5pt),
    fill: (_, y) => if y == 0 { wash },
    stroke: (_, y) => (bottom: if y == 0 { 1pt + ink } else { 0.5pt + rule }, top: if y == 1 { 1pt + ink }),
    table.header(..cells.slice(0, it.columns)),
    ..cells.slice(it.columns),
  )
}

#let set-block(it) = {
  let first = it.lines.first()
  let made = if it.kind == "title" { title(spans(first.spans)) }
    else if it.kind == "heading" { heading(level: calc.max(it.level - 1, 1), spans(first.spans)) }
    else if it.kind in ("notice", "item") { callout(it) }
    else if it.kind == "table" {
      if it.picture != "" { block(sticky: true, image(it.picture, width: 100%, alt: it.alt)) }
      block(width: 100%, breakable: not it.whole, grid-of(it))
    } else if it.kind == "caption" {
      block(width: 100%, sticky: true, below: 0.8em, text(9.5pt, weight: "bold", paragraph(first)))
    } else if it.kind == "code" {
      block(width: 100%, fill: wash, inset: 9pt, radius: 3pt, {
        set par(leading: 0.6em, spacing: 0.6em)
        text(dir: ltr, mono(first.spans.first().text.replace(regex("(?m)^ +"), it => "\u{a0}" * it.text.len())))
        if it.lines.last().spans.len() > 0 { align(end, spans(it.lines.last().spans)) }
      })
    }
    else if it.kind == "list" {
      block(width: 100%, text(dir: direction(it), (if it.ordered { enum } else { list })(spacing: 1em, ..it.lines.map(each => spans(each.spans)))))
    } else if it.kind == "reference" {
      block(width: 100%, spacing: 0.85em, breakable: false, text(8.5pt, dir: direction(first), par(
        hanging-indent: 2.4em, leading: 0.6em,
        box(width: 2.4em, text(quiet, first.spans.first().text)) + spans(first.spans.slice(2)),
      )))
    } else if it.kind in ("paragraph", "subtitle") { it.lines.map(paragraph).join() }
    else { panic("there is no layout for a block of the kind " + it.kind) }
  if it.anchor == "" { made } else [#made#label(it.anchor)]
}

#data.head.map(set-block).join()

#context if data.entries.len() > 0 {
  set text(9pt)
  block(above: 2em, below: 1em, text(quiet, weight: "bold", data.contents))
  for each in data.entries {
    let place = label(each.anchor)
    let dots = box(width: 1fr, inset: (x: 4pt), line(length: 100%, stroke: (paint: rule, dash: "dotted")))
    block(width: 100%, spacing: 0.8em, link(place, each.text + dots + str(locate(place).page())))
  }
  v(1.6em)
}

#data.blocks.map(set-block).join()
