"""Read exports back with libraries that did not write them."""

import csv
import io
import json
import zipfile

import lxml.etree
import lxml.html
import openpyxl
import pypdf

from news_agent.exports import ExportOptions, worker
from news_agent.exports.jobs import Job

NS = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "a": "http://schemas.openxmlformats.org/drawingml/2006/main",
    "p": "http://schemas.openxmlformats.org/presentationml/2006/main",
}
READABLE = ["md", "txt", "json", "html", "csv", "pdf", "docx", "pptx", "xlsx"]


def render(runs, format, **options):
    """What the worker does with a job, without the process."""
    job = Job(runs=runs, format=format, options=ExportOptions(**options))
    return worker.render(job)


def export(runs, format, **options):
    return render(runs, format, **options)[1]


def xml_parts(content):
    """Every XML part of an Office file; one that is not well formed raises."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = [name for name in archive.namelist() if name.endswith((".xml", ".rels"))]
        assert len(names) == len(set(names))
        return {name: lxml.etree.fromstring(archive.read(name)) for name in names}


def find(element, path):
    return element.xpath(path, namespaces=NS)


def paragraphs(element, prefix):
    pieces = f".//{prefix}:t/text() | .//w:noBreakHyphen"
    return [
        "".join(piece if isinstance(piece, str) else "\u2011" for piece in find(p, pieces))
        for p in find(element, f".//{prefix}:p")
    ]


def slides(content):
    parts = xml_parts(content)
    count = len(find(parts["ppt/presentation.xml"], "//p:sldId"))
    return [parts[f"ppt/slides/slide{number}.xml"] for number in range(1, count + 1)]


def workbook(content):
    return openpyxl.load_workbook(io.BytesIO(content))


def csv_rows(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def pdf(content):
    return pypdf.PdfReader(io.BytesIO(content))


def text_of(content, format):
    """What a reader sees, with white space collapsed."""
    match format:
        case "md" | "txt":
            pieces = [content.decode()]
        case "json":
            pieces = [run["answer"]["text"] for run in json.loads(content)["runs"] if run["answer"]]
        case "html":
            pieces = [lxml.html.fromstring(content).body.text_content()]
        case "csv":
            pieces = [cell for row in csv_rows(content) for cell in row]
        case "pdf":
            pieces = [page.extract_text() for page in pdf(content).pages]
        case "docx":
            pieces = paragraphs(xml_parts(content)["word/document.xml"], "w")
        case "pptx":
            pieces = [text for slide in slides(content) for text in paragraphs(slide, "a")]
        case "xlsx":
            pieces = [
                str(c or "") for page in workbook(content) for row in page.values for c in row
            ]
    return " ".join(" ".join(pieces).replace("\u200b", "").split())


def links_of(content, format):
    """The addresses that a click leads to, outside the file."""
    if format == "html":
        targets = [link for _, _, link, _ in lxml.html.fromstring(content).iterlinks()]
        return {target for target in targets if not target.startswith("#")}
    if format == "pdf":
        notes = [
            note.get_object() for page in pdf(content).pages for note in page.annotations or []
        ]
        return {note["/A"]["/URI"] for note in notes if "/URI" in note.get("/A", {})}
    parts = xml_parts(content).values()
    return {url for part in parts for url in part.xpath("//*[@TargetMode='External']/@Target")}
