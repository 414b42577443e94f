// Which sentence is chosen, and the keys that move among sentences. One is chosen at a time.
import { useEvent } from "../core/hooks.js";
import { useState } from "../core/html.js";
import { currentRoute, setParams } from "../core/router.js";

const ANY = ".mark";
export const DOUBT = ".mark[data-doubt]";
const KEYS = { n: [DOUBT, 1], p: [DOUBT, -1], j: [ANY, 1], k: [ANY, -1] };

const chosenMark = () => document.querySelector('.mark[aria-expanded="true"]');

function chosenIn(answerId) {
  const { params } = currentRoute();
  return params.get("in") === answerId ? Number(params.get("claim")) : null;
}

/** Choose a sentence, or none. The address holds the choice, so that it can be sent to someone. */
export function choose(answerId, claimId) {
  setParams({ in: answerId, claim: claimId });
  dispatchEvent(new Event("chosen"));
}

/** Give the id of the claim that is chosen in this answer, or null. */
export function useChosen(answerId) {
  const [claimId, setClaimId] = useState(() => chosenIn(answerId));
  const update = () => setClaimId(chosenIn(answerId));
  useEvent("chosen", update);
  useEvent("hashchange", update);
  return claimId;
}

export function closeEvidence() {
  chosenMark()?.focus({ preventScroll: true });
  choose(null, null);
}

/** Choose the next or the previous mark that fits `selector`, going round at the ends. */
export function move(selector, step, within = document) {
  const marks = [...within.querySelectorAll(selector)];
  if (step < 0) marks.reverse();
  const current = chosenMark();
  const side = step > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const isAhead = current
    ? (mark) => current.compareDocumentPosition(mark) & side
    : (mark) => within !== document || mark.closest(".answer").getBoundingClientRect().bottom > 0;
  const mark = marks.find(isAhead) ?? marks[0];
  if (!mark) return;
  mark.focus({ preventScroll: true });
  choose(mark.dataset.answer, mark.dataset.claim);
}

export function useSentenceKeys() {
  useEvent("keydown", (event) => {
    const isTyping = event.target.closest("input, textarea, select, dialog");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Escape" && chosenMark()) closeEvidence();
    else if (event.key in KEYS) move(...KEYS[event.key]);
  });
}
