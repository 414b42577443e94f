// The infographic. The page grows with its content, so nothing can overflow it.

#import "common.typ": *
#show: base

#let width = 600pt
#let margin = 40pt
#set page(width: width, height: auto, margin: margin, fill: colours.paper)
#set text(size: 11pt)
#set par(leading: 0.68em, spacing: 0.8em)

#let section(label, body) = {
  block(above: 28pt, below: 13pt, grid(
    columns: (auto, 1fr), column-gutter: 10pt, align: horizon,
    caption(9pt, label), line(length: 100%, stroke: 0.6pt + colours.rule),
  ))
  body
}

#let badge(number) = box(
  width: 16pt, height: 16pt, radius: 8pt, fill: colours.accent,
  align(center + horizon, text(size: 7.5pt, weight: "bold", fill: colours.paper, str(number))),
)

// In a conversation, the question that a figure or a finding answers.
#let question-of(item) = if item.label != none {
  block(below: 7pt, text(size: 8.5pt, weight: "bold", fill: colours.muted, paragraph(item.label)))
}

#let headline-of(figure) = {
  set text(fill: colours.accent, size: 10.5pt)
  if figure.before != "" { figure.before + " " }
  text(size: 30pt, weight: "bold", figure.number)
  if figure.after != "" { " " + figure.after }
}

// All the figures shrink together, until the widest fits its card.
#let cards(figures) = context {
  let columns = if figures.len() == 4 { 2 } else { calc.min(3, figures.len()) }
  let room = (width - 2 * margin + 10pt) / columns - 40pt
  let naturals = figures.map(figure => measure(headline-of(figure)).width)
  let factor = calc.min(1, room / calc.max(..naturals))
  grid(
    columns: (1fr,) * columns, gutter: 10pt, inset: 14pt, fill: colours.panel,
    ..figures.zip(naturals).map(((figure, natural)) => {
      block(below: 11pt, scale(factor * 100%, reflow: true, box(width: natural + 1pt, headline-of(figure))))
      question-of(figure)
      text(size: 9.5pt, paragraph(figure.sentence))
    }),
  )
}

// Each event is a dot on a line that runs down the page, beside its date.
#let timeline(events) = grid(
  columns: (auto, 22pt, 1fr), inset: (bottom: 11pt),
  grid.vline(x: 1, stroke: 1.2pt + colours.rule),
  ..events.map(event => (
    pad(x: 10pt, text(size: 9.5pt, weight: "bold", fill: colours.accent, event.day)),
    move(dx: if data.rtl { 3.5pt } else { -3.5pt }, circle(radius: 3.5pt, fill: colours.accent)),
    text(size: 10pt, paragraph(event)),
  )).flatten(),
)

#place(top + left, dx: -margin, dy: -margin, rect(width: width, height: 7pt, fill: colours.accent))
#logo
#block(above: 0pt, below: 16pt, inset: (top: 6pt), caption(9pt, data.kicker))
#block(width: 100%, below: 16pt, {
  set text(font: serif, weight: "bold", size: if data.title.len() > 90 { 21pt } else { 28pt })
  set par(leading: 0.5em)
  paragraph(data.headline)
})
#if data.scope != none { block(below: 12pt, paragraph(data.scope)) }
#block(below: 9pt, text(size: 10pt, weight: "bold", paragraph(data.imprint)))
#text(size: 9.5pt, fill: colours.muted, data.dateline)

#if data.figures.len() > 0 { section(data.labels.figures, cards(data.figures)) }

#if data.points.len() > 0 {
  section(data.points_label, grid(
    columns: (14pt, 1fr), row-gutter: 13pt,
    ..data.points.map(point => (text(fill: colours.accent, "•"), question-of(point) + paragraph(point))).flatten(),
  ))
}

#for note in data.notes { block(above: 13pt, text(size: 8.5pt, fill: colours.muted, paragraph(note))) }

#if data.timeline.len() > 0 { section(data.labels.timeline, timeline(data.timeline)) }

#if data.sources.len() > 0 {
  set text(size: 8.5pt)
  set par(leading: 0.55em, spacing: 0.55em)
  section(data.labels.sources, grid(
    columns: (1fr,) * calc.min(2, data.sources.len()), column-gutter: 18pt, row-gutter: 12pt,
    ..data.sources.map(source => grid(columns: (23pt, 1fr), move(dy: -2pt, badge(source.number)), {
      par(strong(words(source.byline)))
      text(fill: colours.muted, par(words(source.title)))
    })),
  ))
  if data.more_sources != none { block(above: 12pt, text(fill: colours.muted, data.more_sources)) }
}
