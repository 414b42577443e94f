"""The small language in which people ask for a file."""

from news_agent.contract.answers import ExportFormat
from news_agent.contract.files import PREVIOUS_VERSION, FileContent
from news_agent.exports.formats import FORMATS
from news_agent.exports.options import AUDIENCE_WORDS


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Most specific first: "a JPG image" is a JPG.
_OTHER_NAMES: dict[ExportFormat, frozenset[str]] = {
    "jpg": _set("jpg jpeg"),
    "md": _set("markdown md"),
    "html": _set("html webpage"),
    "pptx": _set("""pptx ppt powerpoint deck slidedeck slides slide slideshow presentation
        presentación présentation präsentation diapositivas diapositives folien"""),
    "xlsx": _set("xlsx xls excel spreadsheet workbook sheet sheets tableur"),
    "png": _set("""png infographic image picture poster graphic onepager infografía infographie
        infografik"""),
    "txt": _set("txt plaintext"),
    "docx": _set("docx doc docs word document documento dokument"),
}
NEAREST_WORDS: dict[ExportFormat, frozenset[str]] = {
    "pptx": _set("video movie animation mp4 keynote odp"),
    "txt": _set("podcast audio mp3 recording voiceover"),
    "png": _set("gif svg webp tiff chart diagram"),
    "pdf": _set("epub ebook latex"),
    "docx": _set("odt rtf"),
    "xlsx": _set("ods"),
    "json": _set("xml yaml"),
    "csv": _set("tsv"),
}
# A format that has only its own name comes first: "a CSV spreadsheet" is CSV.
FORMAT_WORDS = {name: _set(name) for name in FORMATS if name not in _OTHER_NAMES} | _OTHER_NAMES
FILE_WORDS = frozenset().union(*FORMAT_WORDS.values(), *NEAREST_WORDS.values())
# As often about the news as about a file: "the full picture", "a video of it".
EVERYDAY_WORDS = _set("""word document picture image video movie recording audio slide sheet
    graphic poster keynote""")
COMPOUNDS = {
    ("web", "page"): "webpage",
    ("power", "point"): "powerpoint",
    ("spread", "sheet"): "spreadsheet",
    ("plain", "text"): "plaintext",
    ("text", "file"): "plaintext",
    ("text", "document"): "plaintext",
    ("word", "document"): "docx",
    ("word", "file"): "docx",
    ("one", "pager"): "onepager",
    ("e", "book"): "ebook",
    ("non", "technical"): "general",
    ("c", "suite"): "executive",
    ("latest", "brief"): "brief",
    ("latest", "briefing"): "briefing",
    ("instead", "of"): "not",
    ("rather", "than"): "not",
}
_COUNTING = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty"""
NUMBERS = {word: number for number, word in enumerate(_COUNTING.split(), 1)} | {
    "single": 1,
    "dozen": 12,
    "thirty": 30,
    "forty": 40,
    "fifty": 50,
}
VERSIONS = {
    word: number
    for number, word in enumerate("first second third fourth fifth sixth seventh".split(), 1)
} | {"original": 1, "previous": PREVIOUS_VERSION, "earlier": PREVIOUS_VERSION}
SLIDES = _set("slide slides page pages diapositivas diapositives folien")

AS = _set("as into como comme als")
EXPORTING = _set("export download exporta exporte exportiere")
MAKING = (
    AS
    | EXPORTING
    | _set("""make turn convert save put create generate produce render prepare
    build write draft format summarise summarize condense version file hazlo haz fais mach""")
)
ASKING = MAKING | _set("give send get have want need like please pls copy instead this that it")
# Before a format, these make it the subject: "the latest on Excel".
ABOUT = _set("on about latest")
VENDORS = _set("microsoft google")
WHOLE_THREAD = _set("conversation thread chat discussion transcript")
SUBJECTS: dict[str, FileContent] = {
    **dict.fromkeys(_set("answer reply response"), "answer"),
    **dict.fromkeys(_set("brief briefing report"), "brief"),
    **dict.fromkeys(WHOLE_THREAD, "conversation"),
}
THE = _set("the this that my our your s last latest previous whole entire")
BEFORE_AN_OBJECT = EXPORTING | {"", "and", "full", "save", "convert", "turn", "put", "send", "of"}
AND = _set("and also plus then well y et und")
_FILLER = _set("""a an the in to of for with and from out up at me us my our i we you d can could
    would will may do let s just now then ok okay yes great good perfect nice thanks thank kindly
    these those them all whole entire full above last previous answer answers brief briefing report
    summary findings results sources claims table reply response short quick simple small page
    pages long light dark theme themed mode style background colours colors audience senior form
    ms downloadable printable same again but only max most more than no not using use so share print
    be possible is there too also text everything key main points together keep actually aimed
    en un una une eso esto lo por favor ça moi il te vous plaît stp svp bitte das daraus ein eine
    es de both""")
KNOWN = FILE_WORDS.union(
    ASKING, ABOUT, VENDORS, SUBJECTS, THE, AND, _FILLER, NUMBERS, AUDIENCE_WORDS
)
