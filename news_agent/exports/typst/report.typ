// The PDF.

#import "common.typ": *
#show: base

#set page(
  paper: "a4",
  margin: (x: 24mm, top: 24mm, bottom: 26mm),
  fill: colours.paper,
  footer: context text(size: 8pt, fill: colours.muted, grid(
    columns: (1fr, auto),
    column-gutter: 2em,
    words(data.footer),
    text(dir: ltr, counter(page).display("1 / 1", both: true)),
  )),
)
#set text(size: 10pt)
#set par(leading: 0.78em, spacing: 1.3em)
#set list(marker: text(fill: colours.accent, "•"), indent: 0.2em, body-indent: 0.7em, spacing: 1.05em)
#set enum(indent: 0.2em, body-indent: 0.7em, spacing: 1.05em)
#show heading: set text(size: 11pt, fill: colours.accent)
#show heading: set block(above: 1.8em, below: 0.95em)
#show heading.where(level: 1): set text(font: serif, size: 15pt, fill: colours.ink)
#show title: set text(font: serif, size: if data.title.len() > 90 { 19pt } else { 24pt })
#show title: set par(leading: 0.55em)

#let cite(number, body) = link(label("source-" + str(number)), body)
#let quiet(body) = text(size: 8.5pt, fill: colours.muted, body)

#let blocks(items) = for item in items {
  if item.kind == "heading" {
    directed(item.line, heading(level: item.level, words(item.line, cite: cite)))
  } else if item.kind == "paragraph" {
    let body = paragraph(item.line, cite: cite)
    if item.is_lead_in { block(width: 100%, sticky: true, body) } else { body }
  } else if item.kind == "bullets" {
    let entries = item.items.map(entry => [#blocks(entry)])
    directed(item, if item.first == none {
      list(tight: false, ..entries)
    } else {
      enum(tight: false, start: item.first, ..entries)
    })
  } else if item.kind == "quote" {
    let side = if item.rtl { "right" } else { "left" }
    block(
      width: 100%, inset: ((side): 10pt, y: 2pt), stroke: ((side): 2pt + colours.rule),
      blocks(item.blocks),
    )
  } else if item.kind == "table" {
    set text(size: item.size * 1pt, hyphenate: item.widths.len() > 4)
    set par(leading: 0.6em)
    directed(item, table(
      columns: item.widths.map(width => width * 1fr),
      inset: (x: 0.6em, y: 0.7em),
      fill: (_, row) => if row == 0 { colours.panel },
      stroke: (_, row) => (bottom: if row == 0 { 0.9pt + colours.accent } else { 0.5pt + colours.rule }),
      table.header(..item.header.map(cell => strong(words(cell, cite: cite)))),
      ..item.cells.map(cell => [#words(cell, cite: cite)]),
    ))
  } else if item.kind == "code" {
    block(width: 100%, inset: 8pt, fill: colours.panel, raw(item.text, block: true))
  } else {
    block(below: 0.8em, quiet(item.text))
  }
}

#logo
#block(below: 14pt, caption(8.5pt, data.kicker))
#directed(data.headline, block(width: 100%, below: 16pt, title(words(data.headline))))
#if data.question != none { text(size: 11pt, fill: colours.muted, paragraph(data.question)) }
#block(
  width: 100%, below: 20pt, inset: (bottom: 11pt), stroke: (bottom: 1.5pt + colours.accent),
  {
    block(below: 8pt, text(size: 9.5pt, weight: "bold", paragraph(data.imprint)))
    quiet(data.dateline)
  },
)

#if data.has_contents {
  show outline.entry: set block(above: 0.85em)
  block(width: 100%, below: 24pt, outline(title: none, depth: 1))
}

#blocks(data.blocks)

#if data.sources.len() > 0 {
  heading(data.labels.sources)
  set text(size: 9pt)
  set par(leading: 0.6em, spacing: 0.6em)
  for source in data.sources {
    block(breakable: false, below: 11pt, grid(
      columns: (2.9em, 1fr),
      [#text(fill: colours.muted, "[" + str(source.number) + "]")#label("source-" + str(source.number))],
      {
        par(words(source.title))
        par(quiet(words(source.details)))
        if source.address != none { par(text(size: 7.5pt, fill: colours.muted, words(source.address))) }
      },
    ))
  }
}
