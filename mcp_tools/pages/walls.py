"""Recognise what stands in front of a story: consent walls, bot checks, errors, paywalls.

A wall is short and speaks to the reader. A story about cookies or captchas does neither.
"""

import re
from http import HTTPStatus

from lxml.html import HtmlElement

from mcp_tools.pages.markup import HIDING_STYLE, is_selected, selectors_styled
from mcp_tools.pages.metadata import Metadata
from mcp_tools.pages.text import weight


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases))


_WALLS = {
    "a bot challenge": _any_of(
        r"(verify|verifying|confirm|prove|make sure)( that)? you(['’]re| are) (a |not a )?"
        r"(human|robot|bot)",
        r"are you a (robot|human)|checking (your browser|if the site connection)",
        r"unusual (traffic|activity) from your|press (and|&) hold|needs to review the security",
        r"complete the (security check|captcha|action below)|made us think you were a bot",
        r"^(just a moment|attention required|access denied|pardon our interruption)\W*$",
        r"you don['’]t have permission to access|you have been blocked|ray id:|incident id:",
        r"dass sie (ein mensch|kein roboter)|vous (n['’]êtes pas un robot|êtes (un )?humain)",
        r"no eres un robot|que eres (un )?humano|вы не робот",
    ),
    "an error notice": _any_of(
        r"(page|url|article|story|content|resource) (that )?you( are|['’]re| were| have)? "
        r"(looking for|requested|tried|trying)",
        r"(requested|this) (page|url|resource) (was not|could not|cannot|does not|is no longer)",
        r"we (could ?n[o'’]t|can ?n?['’o]t) (seem to )?find (the|that|this) page",
    ),
    "a shell that needs JavaScript": _any_of(
        r"(please|you need to|you must|to continue,?) (enable|turn on|activate) (javascript|js)\b",
        r"^enable javascript|javascript (is (disabled|required|not available|turned off)|must be)",
        r"(site|page|app|application) (requires|needs) javascript|without javascript enabled",
        r"browser (does not|doesn['’]t) support javascript|^(loading|please wait|redirecting)\W*$",
        r"aktivieren sie javascript|javascript (zu )?aktivieren|(activer|activez) (le )?javascript",
        r"(activa|activar|habilita|habilite|abilita|ative)( o| el)? javascript",
        r"включите javascript|javascript ?を有効|启用 ?javascript",
    ),
    "a consent wall": _any_of(
        r"\b(we|our partners|this (web)?site)\b[^.]{0,60}\buses? [^.]{0,30}cookies",
        r"(we (value|care about|respect)|manage) your privacy|before you continue to",
        r"by (clicking|continuing|selecting)[^.]{0,80}(agree|consent|accept)",
        r"if you (choose|click|select|do not want)[^.]{0,80}(accept all|reject all|cookies)",
        r"(you can|to) (change|withdraw|manage|customi[sz]e) your (choices|consent|preferences)",
        r"store and/or access information on|^(accept|reject|allow) (all|cookies)( cookies)?$",
        r"\bwir\b[^.]{0,60}(verwenden|nutzen|setzen)[^.]{0,40}cookies",
        r"ihre (einwilligung|zustimmung)",
        r"(verwenden|nutzen) wir[^.]{0,30}cookies|mit werbung (und tracking )?(weiter)?lesen",
        r"(utilisons|utilizamos|usamos|utilizziamo|gebruiken|używamy)[^.]{0,40}cookie",
        r"(nos partenaires|nuestros socios|nostri partner)[^.]{0,60}cookie|votre consentement",
        r"мы используем[^.]{0,30}cookie|cookie ?を使用し|我们使用 ?cookie",
    ),
}
_PAYWALL = _any_of(
    r"(subscribe|sign in|log in|register|sign up)[^.]{0,40} to (continue|keep) reading",
    r"(subscribe|sign in|log in|register)[^.]{0,30} to (read|unlock) (the (full|rest)|this)",
    r"to (continue|keep) reading[^.]{0,40}(subscri|sign in|log in|register)",
    r"(this|the full) (article|story|content) is [^.]{0,30}(subscribers|members)",
    r"you(['’]ve| have) (reached|read|used) [^.]{0,30}(free (articles|stories)|article limit)",
    r"réservée? aux abonnés|il vous reste [\d.,]+ ?% de cet article|nur für abonnenten",
    r"jetzt weiterlesen mit|exclusivo para (suscriptores|assinantes)|para seguir leyendo",
    r"riservato agli abbonati|有料会員限定|この記事は有料",
)
_ERROR_HEADINGS = {status.phrase.lower() for status in HTTPStatus if status >= 400} | {
    *("access denied", "access restricted", "blocked", "unavailable", "something went wrong"),
    *("just a moment", "attention required", "security check", "human verification"),
    *("nicht gefunden", "zugriff verweigert", "introuvable", "non trouvée", "accès refusé"),
    *("no encontrada", "acceso denegado", "non trovata", "accesso negato", "não encontrada"),
    *("acesso negado", "niet gevonden", "не найдена", "доступ запрещен"),
    *("ページが見つかりません", "页面不存在"),
}
_ERROR_FILLER = re.compile(
    r"\b(?:[45]\d\d|error|erreur|fehler|http|oops|sorry|temporarily|page|article|file|request"
    r"|seite|p[aá]gina|страница)\b"
)
_LONGEST_ERROR = 1200
_QUOTED = re.compile(r"[“\"«„][^“”\"«»„]{25,300}[”\"»“]")
_LONGEST_WALL = 4000
_LONGEST_TEASER = 2500


def is_error_page(headings: list[str], blocks: list[str]) -> bool:
    """Whether a short page is headed by nothing but a status, as in "404: Page not found"."""
    if sum(map(weight, blocks)) > _LONGEST_ERROR:
        return False
    for part in (part for text in headings for part in re.split(r" [|–—·-] ", text.lower())):
        words = re.findall(r"\w+", part)
        rest = " ".join(_ERROR_FILLER.sub("", " ".join(words)).split())
        is_bare_status = not rest and any(w in ("403", "404", "error") for w in words)
        if is_bare_status or rest in _ERROR_HEADINGS or " ".join(words) in _ERROR_HEADINGS:
            return True
    return False


def wall(blocks: list[str]) -> str | None:
    """Name the kind of wall that the text mostly is."""
    total = sum(map(weight, blocks))
    if total > _LONGEST_WALL:
        return None
    spoken = [(_unquoted(block), weight(block)) for block in blocks]
    found = {
        name: sum(size for text, size in spoken if phrases.search(text))
        for name, phrases in _WALLS.items()
    }
    name = max(found, key=found.__getitem__, default=None)
    return name if name and found[name] and sum(found.values()) >= total * 0.4 else None


def is_paywall_notice(block: str) -> bool:
    return len(block) < 400 and bool(_PAYWALL.search(_unquoted(block)))


def is_teaser(lines: list[str], blocks: list[str], metadata: Metadata) -> bool:
    """Whether the page holds only the start of its story."""
    if metadata.says_paywalled:
        words = sum(len(block.split()) for block in blocks)
        return not metadata.body_words or words < metadata.body_words * 0.9
    if sum(map(weight, blocks)) > _LONGEST_TEASER:
        return any(map(is_paywall_notice, blocks[-2:]))
    return any(is_paywall_notice(line) for line in lines if len(line) > 15)


def drop_locked_parts(tree: HtmlElement) -> None:
    """Remove the text that a paywalled page sends but does not show: it is not ours to read."""
    hidden = selectors_styled(tree, HIDING_STYLE)
    for element in list(tree.iter("div", "section", "p")):
        for_subscribers = element.get("subscriptions-section") == "content"
        if is_selected(element, hidden) or for_subscribers or "amp-access-hide" in element.attrib:
            element.drop_tree()


def _unquoted(block: str) -> str:
    """Leave out quotations: a story may quote a notice, which quotes only its own buttons."""
    return _QUOTED.sub("", block).lstrip("#->* ").lower()
