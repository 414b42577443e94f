// Markdown in which each checked sentence carries its verdict, and can be chosen.
import { classes, html, useMemo } from "../core/html.js";
import { Icon } from "../parts/icons.js";
import { elements, parse } from "../text/markdown.js";
import { bracketClaims } from "../text/spans.js";
import { describe, isDoubt, standing, STANDINGS } from "../text/verdicts.js";
import { choose } from "./selection.js";

const CITATIONS = /[ \t]?((?:\[\d+\])+)/;
const BEFORE_A_STOP = /[ \t]?((?:\[\d+\])+)([.,;:!?。]+)/g;

function withCitations(text, sourceIds) {
  return text.replace(BEFORE_A_STOP, "$2$1").split(CITATIONS).map((piece, at) => {
    if (at % 2 === 0) return piece;
    const ids = piece.match(/\d+/g).map(Number);
    return ids.every((id) => sourceIds.has(id)) ? html`<sup class="cite">${ids.join(",")}</sup>` : ` ${piece}`;
  });
}

function Mark({ answerId, claim, isChosen, isStop, change }) {
  const kind = standing(claim);
  const isPlain = (kind === "supported" || kind === "quoted") && !claim.review;
  function open(event) {
    choose(answerId, claim.id);
    // From the keyboard, go on into the evidence. Escape comes back here.
    if (event.detail === 0) requestAnimationFrame(() => document.querySelector(".evidence")?.focus());
  }
  // The word joiner keeps a mark on the line of its sentence's last word.
  return html`<span class="mark-holder">${"\u2060"}<button type="button" dir="ltr" lang="en" onClick=${open}
    class=${classes("mark", change ? "changed" : kind, isPlain && !change && "plain")}
    data-answer=${answerId} data-claim=${claim.id} data-standing=${kind} data-ruled=${Boolean(claim.review) || undefined} data-doubt=${(isDoubt(claim) && !change) || undefined}
    tabindex=${isChosen || isStop || isDoubt(claim) ? 0 : -1} aria-expanded=${isChosen}
    aria-label="${change ?? describe(claim)}: show the evidence">
    <${Icon} name=${change ? "pen" : STANDINGS[kind].icon} />${change ?? (!isPlain && describe(claim))}
  </button></span>`;
}

/** `changeOf(claim)` names an edit of it that is not saved yet. */
export function Prose({ answerId, text, claims, sources, hasOffsets, chosen, top, changeOf }) {
  const tokens = useMemo(() => parse(bracketClaims(text, claims, { hasOffsets })), [text, claims]);
  const byId = new Map(claims.map((claim) => [claim.id, claim]));
  const sourceIds = new Set(sources.map((source) => source.id));

  function words(piece, claimId) {
    const claim = byId.get(claimId);
    if (!claim) return withCitations(piece, sourceIds);
    const looks = [standing(claim), claim.kind === "analysis" && "inferred", claimId === chosen && "chosen"];
    // Someone who selects words to copy them has not chosen the sentence.
    const open = () => getSelection().isCollapsed && choose(answerId, claimId);
    return html`<span class=${classes("sentence", ...looks)} data-change=${changeOf?.(claim)} onClick=${open}>
      ${withCitations(piece, sourceIds)}
    </span>`;
  }

  const mark = (claimId) =>
    html`<${Mark} answerId=${answerId} claim=${byId.get(claimId)} isChosen=${claimId === chosen}
      isStop=${claimId === claims[0].id} change=${changeOf?.(byId.get(claimId))} />`;

  return elements(tokens, { words, mark, top });
}
