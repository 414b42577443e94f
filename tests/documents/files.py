"""A fictional memo, in each format that can be uploaded."""

import io

import docx
import typst

TITLE = "Quayside exposure"
OPENING = "This memo sets out what the dock strike at Port Halvern means for our shipping desk."
SECRET = "Project Zephyrine has 47 containers of vaccine stranded at Port Halvern by the strike."
INSURANCE = "Our insurer Brackwater covers spoiled cargo up to 6 million crowns a year."
PARAGRAPHS = [OPENING, SECRET, INSURANCE]


def pdf(*pages):
    markup = "\n#pagebreak()\n".join(pages or PARAGRAPHS)
    return typst.compile(f'#set page(numbering: "1")\n{markup}'.encode())


def word():
    document = docx.Document()
    document.add_heading(TITLE)
    for paragraph in PARAGRAPHS:
        first, _, rest = paragraph.partition(" ")
        written = document.add_paragraph()
        written.add_run(first).bold = True
        written.add_run(f" {rest}")
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()


def html():
    body = "".join(
        f"<p>{text.replace(' at ', f'{chr(10)}  <b>at</b> ')}</p>" for text in PARAGRAPHS
    )
    head = f"<title>{TITLE}</title><script>track()</script>"
    return f"<!doctype html><html><head>{head}</head><body>{body}</body></html>".encode()


def upload(user, content=None, name="memo.pdf"):
    reply = user.post("/v1/documents", files={"file": (name, content or pdf())})
    assert reply.status_code == 201, reply.text
    return reply.json()["id"]
