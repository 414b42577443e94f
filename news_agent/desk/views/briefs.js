import { usePages } from "../core/hooks.js";
import { html, useState } from "../core/html.js";
import { go } from "../core/router.js";
import { Composer } from "../parts/composer.js";
import { NoModel } from "../parts/no-model.js";
import { NO_OPTIONS } from "../parts/options.js";
import { Empty, Heading } from "../parts/states.js";
import { RunList } from "../runs/run-list.js";
import { pageOf, startRun } from "../runs/runs.js";

export function Briefs() {
  const briefs = usePages("v1/runs", { kind: "brief", limit: 20 });
  const [options, setOptions] = useState(NO_OPTIONS);
  const plan = async (query) => go(pageOf(await startRun({ query, kind: "brief" }, options)));
  return html`<div class="page">
    <${Heading} title="Briefs" lead="Approve a plan, read the researched document, correct it and sign it." />
    <${Composer} name="brief" kind="brief" label="What should the brief cover?" action="Plan the brief"
      options=${options} onOptions=${setOptions} onSend=${plan} />
    <${NoModel}>A brief is a digest of quotations, and it cannot be rewritten on request.<//>
    <section>
      <h2>Your briefs</h2>
      <${RunList} from=${briefs} empty=${html`<${Empty} title="No briefs yet">Name a subject above. You see the plan before any research starts.<//>`} />
    </section>
  </div>`;
}
