// One watch: its reports, its story so far, and its settings.
import { erase, get, patch, path, post } from "../core/api.js";
import { moment } from "../core/format.js";
import { useLoad, usePages } from "../core/hooks.js";
import { html } from "../core/html.js";
import { go } from "../core/router.js";
import { Answer } from "../answer/answer.js";
import { Button, Field } from "../parts/controls.js";
import { FormButton } from "../parts/dialog.js";
import { Empty, Heading, Loaded, Paged } from "../parts/states.js";
import { toast } from "../parts/toasts.js";
import { useProgress } from "../runs/follow.js";
import { RunState, Warnings } from "../runs/run-state.js";
import { announceThreads, conversationOf, pageOf } from "../runs/runs.js";
import { Story } from "./story.js";
import { WatchForm } from "./watch-form.js";
import { describeWatch } from "./watches.js";

const TABS = { "": "Reports", story: "The story so far", settings: "Settings" };

export function NewWatch() {
  async function create(fields) {
    const watch = await post("v1/watches", fields);
    // The watch exists now, so a first check that is refused must not invite a second one.
    await post(path`v1/watches/${watch.id}/run`).catch((error) => toast(error.message, { stays: true }));
    announceThreads();
    go(path`#/watches/${watch.id}`);
  }
  return html`<div class="page">
    <${Heading} title="New watch" lead="The first report comes at once, and later ones on your schedule." />
    <${WatchForm} action="Start watching" onSubmit=${create} />
  </div>`;
}

function Report({ run, onChange }) {
  const progress = useProgress(run, onChange);
  const { answer } = run;
  const isQuiet = answer && !answer.changes?.length;
  return html`<article class="report">
    <header class="row">
      <h2 class="label push">${moment(run.created_at)}</h2>
      ${answer && !isQuiet && html`<a class="button bare small" href=${pageOf(run)}>Open to share or export</a>`}
    </header>
    ${answer
      ? html`<${Warnings} warnings=${run.warnings} /><${Answer} runId=${run.id} answer=${answer} top=${3} />`
      : html`<${RunState} run=${run} progress=${progress} top=${3} onChange=${onChange} />`}
  </article>`;
}

function Reports({ reports }) {
  const put = (run) =>
    reports.update((page) => ({ ...page, items: page.items.map((one) => (one.id === run.id ? run : one)) }));
  const empty = html`<${Empty} title="No reports yet">Check now, or wait for the first scheduled check.<//>`;
  return html`<${Paged} from=${reports} empty=${empty}>
    ${(runs) => runs.map((run) => html`<${Report} key=${run.id} run=${run} onChange=${put} />`)}
  <//>`;
}

function Settings({ watch, address, onChange }) {
  async function save(fields) {
    onChange(await patch(address, fields));
    toast("Saved.");
  }
  async function remove() {
    await erase(address);
    go("#/watches");
  }
  return html`
    <${WatchForm} watch=${watch} action="Save" onSubmit=${save} />
    <section class="form">
      <${Field} label="Feed" readonly value=${watch.feed_url} onFocus=${(event) => event.target.select()}
        hint="For a feed reader. Whoever has this address can read the reports." />
      <div class="row">
        <${FormButton} text="Replace the address" action="Replace" onSubmit=${async () => onChange(await post(`${address}/revoke-feed`))}>
          <p>The present address stops working at once.</p>
        <//>
        <${FormButton} icon="trash" text="Delete the watch" action="Delete" isDestructive onSubmit=${remove}>
          <p>Its checks, its feed and its timeline end. Past reports stay in its conversation.</p>
        <//>
      </div>
    </section>`;
}

function Page({ watch, tab, onChange }) {
  const address = path`v1/watches/${watch.id}`;
  const page = path`#/watches/${watch.id}`;
  const reports = usePages("v1/runs", { thread_id: watch.thread_id, kind: "watch", limit: 10 });
  async function check() {
    await post(`${address}/run`);
    reports.reload();
    go(page);
  }
  return html`<div class="page">
    <${Heading} title=${watch.query} lead=${describeWatch(watch)}>
      <${Button} onClick=${async () => onChange(await patch(address, { paused: !watch.paused }))}>${watch.paused ? "Resume" : "Pause"}<//>
      <${Button} look="primary" onClick=${check}>Check now<//>
    <//>
    <nav class="tabs" aria-label="Watch">
      ${Object.entries(TABS).map(([name, label]) => html`
        <a href=${name ? `${page}/${name}` : page} aria-current=${name === tab ? "page" : undefined}>${label}</a>`)}
      ${reports.data?.items.length > 0 && html`<a href=${conversationOf(watch)}>Ask about it</a>`}
    </nav>
    ${tab === "story" && html`<${Story} watch=${watch} />`}
    ${tab === "settings" && html`<${Settings} watch=${watch} address=${address} onChange=${onChange} />`}
    ${tab === "" && html`<${Reports} reports=${reports} />`}
  </div>`;
}

export function Watch({ watchId, tab }) {
  const loaded = useLoad(() => get(path`v1/watches/${watchId}`), [watchId]);
  return html`<${Loaded} from=${loaded}>${(watch) => html`
    <${Page} watch=${watch} tab=${tab in TABS ? tab : ""} onChange=${(now) => loaded.update(() => now)} />`}
  <//>`;
}
