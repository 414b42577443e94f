import { usePages } from "../core/hooks.js";
import { html } from "../core/html.js";
import { Empty, Heading } from "../parts/states.js";
import { RunList } from "../runs/run-list.js";

export function Search({ words }) {
  const found = usePages("v1/runs", { q: words, limit: 20 });
  const empty = html`<${Empty} title="Nothing found">Try fewer words, or other ones.<//>`;
  return html`<div class="page">
    <${Heading} title=${words ? `Results for “${words}”` : "All your work"}
      lead="Your questions, answers and briefs, and what others have shared with you." />
    <${RunList} from=${found} empty=${empty} />
  </div>`;
}
