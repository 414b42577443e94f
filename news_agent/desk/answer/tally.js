// The counts of an answer's verdicts, each a way to its sentences.
import { html } from "../core/html.js";
import { Icon } from "../parts/icons.js";
import { isDoubt, standing, STANDINGS } from "../text/verdicts.js";
import { DOUBT, move } from "./selection.js";

export function Tally({ claims, changeOf }) {
  if (!claims.length) return null;
  const counts = Object.groupBy(claims, standing);
  const next = (selector) => (event) => move(selector, 1, event.currentTarget.closest(".answer"));
  return html`<div class="tally" role="group" aria-label="Verdicts">
    ${Object.entries(STANDINGS).map(([name, { label, icon }]) => counts[name] && html`
      <button type="button" class="count ${name}" onClick=${next(`.mark[data-standing="${name}"]`)}>
        <${Icon} name=${icon} />${counts[name].length} ${label.toLowerCase()}
      </button>`)}
    ${claims.some((claim) => isDoubt(claim) && !changeOf?.(claim)) && html`
      <button type="button" class="button small next-doubt" aria-keyshortcuts="n" onClick=${next(DOUBT)}>
        Next doubt<kbd aria-hidden="true">N</kbd>
      </button>`}
  </div>`;
}
