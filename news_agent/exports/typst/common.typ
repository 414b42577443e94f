// What the report and the infographic share: the data, the fonts and a line of text.

#let data = json(bytes(sys.inputs.data))
#let colours = data.colours.pairs().map(((name, hex)) => (name, rgb(hex))).to-dict()

#let han = "CJK " + (ja: "JP", ko: "KR").at(data.language, default: "SC")
#let sans = (
  "Noto Sans", "Segoe UI", "Helvetica Neue", "Arial", "Liberation Sans",
  "Noto Sans Arabic", "Noto Sans Hebrew", "Noto Sans " + han, "DejaVu Sans",
)
#let serif = ("Noto Serif", "Georgia", "Noto Naskh Arabic", "Noto Serif " + han) + sans

#let styled(part, cite) = {
  if "source" in part {
    cite(part.source, text(size: 0.82em, fill: colours.accent, part.text))
  } else if "colour" in part {
    box(text(size: 0.85em, weight: "bold", fill: colours.at(part.colour), part.text))
  } else {
    let words = if part.code { raw(part.text) } else { text(part.text) }
    if part.bold { words = strong(words) }
    if part.italic { words = emph(words) }
    if part.link == none { words } else { link(part.link, text(fill: colours.accent, words)) }
  }
}

// A citation keeps to the word before it.
#let words(line, cite: (number, body) => body) = for (index, part) in line.parts.enumerate() {
  let is-before-citation = "source" in line.parts.at(index + 1, default: (:))
  if is-before-citation and part.text.ends-with(" ") {
    part.text = part.text.trim(" ", at: end) + "\u{a0}"
  }
  styled(part, cite)
}

#let directed(line, body) = {
  set text(dir: if line.rtl { rtl } else { ltr })
  body
}

#let paragraph(line, ..options) = directed(line, par(words(line, ..options)))

#let caption(size, label) = text(
  size: size, weight: "bold", fill: colours.accent,
  tracking: if data.rtl { 0em } else { 0.07em }, upper(label),
)

#let logo = if data.logo != none {
  block(below: 16pt, image(bytes(data.logo.bytes), width: data.logo.width * 1pt, alt: data.logo.alt))
}

#let base(body) = {
  set document(title: data.title, author: if data.author == "" { () } else { data.author })
  set text(font: sans, fill: colours.ink, lang: data.language, dir: if data.rtl { rtl } else { ltr })
  body
}
