// Find each claim in an answer's Markdown, and bracket it so that it can be found after parsing.
import { marksAfter } from "./verdicts.js";

// Punctuation, so that emphasis beside a bracket parses as it would without it.
const OPEN = "\u2e04";
const CLOSE = "\u2e05";
export const BRACKET = /\u2e04(\d+)\u2e04|\u2e05/;

const CITATION = /[ \t]?\[\d+\](?!\()/g;
const ENDING = /^(?:[ \t]*\[\d+\](?!\()|[.!?…。！？:;,”])*/;
const MARK = /^ \[[^\]\d\n]{2,40}\](?!\()/;

/** The service counts code points, and JavaScript counts an emoji as two. */
export const firstCodePoints = (text, count) => [...text].slice(0, count).join("");

function byOffsets(text, claims) {
  const units = [0];
  for (const letter of text) units.push(units.at(-1) + letter.length);
  return claims
    .filter((claim) => claim.start != null && claim.end < units.length)
    .map((claim) => ({ claim, start: units[claim.start], end: units[claim.end] }))
    .sort((one, other) => one.start - other.start);
}

/** A streamed claim has no offsets yet, and its text lacks the citations. */
function byWords(text, claims) {
  const citations = [...text.matchAll(CITATION)];
  const bare = text.replace(CITATION, "");
  function inText(at) {
    for (const citation of citations) if (citation.index <= at) at += citation[0].length;
    return at;
  }
  const spans = [];
  let from = 0;
  for (const claim of claims) {
    const at = claim.text ? bare.indexOf(claim.text, from) : -1;
    if (at < 0) continue;
    from = at + claim.text.length;
    spans.push({ claim, start: inText(at), end: inText(from - 1) + 1 });
  }
  return spans;
}

/** Bracket the claims with their citations, and drop their written marks. */
export function bracketClaims(markdown, claims, { hasOffsets }) {
  const text = markdown.replace(/[\u2e04\u2e05]/g, "\ufffd");
  let result = "";
  let done = 0;
  for (const { claim, start, end } of (hasOffsets ? byOffsets : byWords)(text, claims)) {
    if (start < done) continue;
    const stop = end + ENDING.exec(text.slice(end))[0].length;
    result += `${text.slice(done, start)}${OPEN}${claim.id}${OPEN}${text.slice(start, stop)}${CLOSE}`;
    done = stop;
    for (let marks = marksAfter(claim); marks > 0; marks--) {
      done += MARK.exec(text.slice(done))?.[0].length ?? 0;
    }
  }
  return result + text.slice(done);
}
