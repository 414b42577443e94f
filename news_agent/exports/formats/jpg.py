"""The infographic as a JPEG."""

import io

from PIL import Image

from news_agent.exports.document import Document
from news_agent.exports.formats import png
from news_agent.exports.options import ExportOptions


def render(document: Document, options: ExportOptions) -> bytes:
    output = io.BytesIO()
    with Image.open(io.BytesIO(png.render(document, options))) as picture:
        # Full colour resolution, or small coloured text blurs.
        picture.convert("RGB").save(output, "JPEG", quality=90, subsampling=0, dpi=(144, 144))
    return output.getvalue()
