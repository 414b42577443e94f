"""The formats. Each names a module here with `render(document, options) -> bytes`."""

from dataclasses import dataclass
from importlib.util import find_spec

from news_agent.contract.answers import ExportFormat
from news_agent.contract.errors import ErrorCode, NewsAgentError

_UTF8 = "; charset=utf-8"
_OFFICE = "application/vnd.openxmlformats-officedocument."


@dataclass(frozen=True)
class Format:
    module: str
    label: str
    media_type: str
    needs: tuple[str, ...] = ()
    """The libraries of the `exports` extra that it imports."""

    @property
    def is_text(self) -> bool:
        return self.media_type.startswith(("text/", "application/json"))

    @property
    def shows_pictures(self) -> bool:
        return self.module == "html" or not self.is_text

    def require_libraries(self) -> None:
        if not all(find_spec(library) for library in self.needs):
            raise NewsAgentError(
                ErrorCode.EXTRA_MISSING,
                f"The {self.label} export needs the `exports` extra: pip install '.[exports]'.",
            )


FORMATS: dict[ExportFormat, Format] = {
    "md": Format("markdown", "Markdown file", "text/markdown" + _UTF8),
    "txt": Format("text", "text file", "text/plain" + _UTF8),
    "json": Format("json", "JSON file", "application/json"),
    "html": Format("html", "web page", "text/html" + _UTF8),
    "csv": Format("csv", "CSV file", "text/csv" + _UTF8),
    "pdf": Format("pdf", "PDF", "application/pdf", ("typst",)),
    "png": Format("png", "PNG infographic", "image/png", ("typst",)),
    "jpg": Format("jpg", "JPG infographic", "image/jpeg", ("typst", "PIL")),
    "docx": Format("docx", "Word document", _OFFICE + "wordprocessingml.document", ("docx",)),
    "pptx": Format("pptx", "PowerPoint deck", _OFFICE + "presentationml.presentation", ("pptx",)),
    "xlsx": Format("xlsx", "Excel workbook", _OFFICE + "spreadsheetml.sheet", ("xlsxwriter",)),
}
