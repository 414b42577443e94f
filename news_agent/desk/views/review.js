import { usePages } from "../core/hooks.js";
import { html, useState } from "../core/html.js";
import { go } from "../core/router.js";
import { Composer } from "../parts/composer.js";
import { NoModel } from "../parts/no-model.js";
import { NO_OPTIONS } from "../parts/options.js";
import { Empty, Heading } from "../parts/states.js";
import { RunList } from "../runs/run-list.js";
import { pageOf, startRun } from "../runs/runs.js";

export function Review() {
  const shared = usePages("v1/runs", { shared: true, limit: 20 });
  const checks = usePages("v1/runs", { kind: "check", limit: 20 });
  const [options, setOptions] = useState(NO_OPTIONS);
  const check = async (query) => go(pageOf(await startRun({ query, kind: "check" }, options)));
  return html`<div class="page">
    <${Heading} title="Review" lead="Check your own text against the news, or read what colleagues have sent you." />
    <${Composer} name="check" kind="check" label="Your draft" placeholder="Paste a draft. Each claim in it gets a verdict and its evidence."
      action="Check the draft" options=${options} onOptions=${setOptions} onSend=${check} />
    <${NoModel}>A check lays the closest passages beside each claim, and leaves the verdict to you.<//>
    <section>
      <h2>Shared with me</h2>
      <${RunList} from=${shared} empty=${html`<${Empty} title="Nothing is shared with you">Documents that others ask you to read or sign appear here.<//>`} />
    </section>
    <section>
      <h2>Your checks</h2>
      <${RunList} from=${checks} empty=${html`<${Empty} title="No checks yet">Paste a draft above.<//>`} />
    </section>
  </div>`;
}
