// Compare two texts block by block, and word by word within the blocks that changed.
import { diffArrays } from "../vendor/diff/diff/array.js";
import { blocks } from "./markdown.js";

const WORDS = new Intl.Segmenter(undefined, { granularity: "word" });
const LEAST_SHARED = 0.4;

const wordsOf = (text) => Array.from(WORDS.segment(text), ({ segment }) => segment);
const whole = (change) => ({ kind, text }) => ({ kind, change, pieces: [{ change, text }] });

/** Compare two blocks, or give null if they have too little in common to be read as one. */
function reworded(before, after) {
  if (before.kind !== after.kind) return null;
  const pieces = diffArrays(wordsOf(before.text), wordsOf(after.text)).map((part) => ({
    change: part.added ? "added" : part.removed ? "removed" : null,
    text: part.value.join(""),
  }));
  const shared = pieces.filter(({ change }) => !change).map(({ text }) => text.trim()).join("");
  const isAlike = shared.length >= LEAST_SHARED * Math.min(before.text.length, after.text.length);
  return isAlike ? { kind: after.kind, change: "reworded", pieces } : null;
}

function replaced(removed, added) {
  const result = [];
  let waiting = added;
  for (const before of removed) {
    const at = waiting.findIndex((after) => reworded(before, after));
    if (at < 0) result.push(whole("removed")(before));
    else {
      result.push(...waiting.slice(0, at).map(whole("added")), reworded(before, waiting[at]));
      waiting = waiting.slice(at + 1);
    }
  }
  return [...result, ...waiting.map(whole("added"))];
}

/** List the blocks of both texts in reading order, as `{kind, change, pieces}`. */
export function differences(before, after) {
  const comparator = (one, other) => one.text === other.text;
  const parts = diffArrays(blocks(before), blocks(after), { comparator });
  return parts.flatMap((part, at) => {
    if (part.removed) return replaced(part.value, parts[at + 1]?.added ? parts[at + 1].value : []);
    if (part.added) return parts[at - 1]?.removed ? [] : part.value.map(whole("added"));
    return part.value.map(whole(null));
  });
}
