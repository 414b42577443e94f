"""Read the logo that comes with an export."""

import base64
import io
from dataclasses import dataclass
from importlib.util import find_spec

from news_agent.contract.errors import ErrorCode, NewsAgentError

_MOST_PIXELS = 25_000_000
_KEPT_SIZE = 900, 300
_DATA_URL = "data:image/png;base64,"


@dataclass(frozen=True)
class Logo:
    png: bytes
    width: int
    height: int

    @property
    def data_url(self) -> str:
        return _DATA_URL + base64.b64encode(self.png).decode()

    def fitted(self, width: float, height: float) -> tuple[float, float]:
        """Give the largest size of its shape that fits in a box."""
        scale = min(width / self.width, height / self.height)
        return self.width * scale, self.height * scale


def read_logo(given: str) -> Logo:
    """Decode a PNG or JPEG, given as base64 or a `data:` address, and draw it afresh.

    So nothing but its pixels reaches a file, and no renderer meets a broken picture.
    """
    if not find_spec("PIL"):
        message = "A logo needs the `exports` extra: pip install '.[exports]'."
        raise NewsAgentError(ErrorCode.EXTRA_MISSING, message)
    from PIL import Image, ImageOps

    try:
        content = base64.b64decode("".join(given.rpartition(",")[2].split()), validate=True)
        with Image.open(io.BytesIO(content), formats=["PNG", "JPEG"]) as opened:
            if opened.width * opened.height > _MOST_PIXELS:
                raise Image.DecompressionBombError
            picture = ImageOps.exif_transpose(opened).convert("RGBA")
    except Image.DecompressionBombError:
        message = f"logo: the picture has more than {_MOST_PIXELS:,} pixels."
        raise NewsAgentError(ErrorCode.LIMIT_EXCEEDED, message) from None
    except (ValueError, OSError, SyntaxError):
        message = "logo: give a whole PNG or JPEG picture, as base64 or as a `data:` address."
        raise NewsAgentError(ErrorCode.INVALID_REQUEST, message) from None
    picture.thumbnail(_KEPT_SIZE)
    picture.info.clear()
    output = io.BytesIO()
    picture.save(output, "PNG")
    return Logo(output.getvalue(), picture.width, picture.height)
