// The counts of an answer's verdicts, each a way to its sentences.
import { html } from "../core/html.js";
import { Icon } from "../parts/icons.js";
import { isDoubt, standing, STANDINGS } from "../text/verdicts.js";
import { DOUBT, move } from "./selection.js";

export function Tally({ claims, changeOf }) {
  if (!claims.length) return null;
  const counts = Object.groupBy(claims.filter((claim) => !claim.review), standing);
  const ruled = claims.filter((claim) => claim.review).length;
  const next = (selector) => (event) => move(selector, 1, event.currentTarget.closest(".answer"));
  return html`<div class="tally" role="group" aria-label="Verdicts">
    ${Object.entries(STANDINGS).map(([name, { label, icon }]) => counts[name] && html`
      <button type="button" class="count ${name}" onClick=${next(`.mark[data-standing="${name}"]:not([data-ruled])`)}>
        <${Icon} name=${icon} />${counts[name].length} ${label.toLowerCase()}
      </button>`)}
    ${ruled > 0 && html`
      <button type="button" class="count background" onClick=${next(".mark[data-ruled]")}>
        <${Icon} name="pen" />${ruled} ruled by a reviewer
      </button>`}
    ${claims.some((claim) => isDoubt(claim) && !changeOf?.(claim)) && html`
      <button type="button" class="button small next-doubt" aria-keyshortcuts="n" onClick=${next(DOUBT)}>
        Next doubt<kbd aria-hidden="true">N</kbd>
      </button>`}
  </div>`;
}
