import { path } from "../core/api.js";
import { counted, moment } from "../core/format.js";
import { usePages } from "../core/hooks.js";
import { html } from "../core/html.js";
import { Icon } from "../parts/icons.js";
import { Badge, Empty, Heading, Paged } from "../parts/states.js";
import { SCHEDULES } from "./watch-form.js";

export const describeWatch = (watch) =>
  [
    watch.topics.length && `Digest of ${counted(watch.topics.length, "topic")}`,
    SCHEDULES[watch.every] ?? `Schedule: ${watch.every}`,
    watch.next_check_at ? `Next check ${moment(watch.next_check_at)}` : "Paused",
  ].filter(Boolean).join(" · ");

export function Watches() {
  const watches = usePages("v1/watches");
  const empty = html`<${Empty} title="You are not watching anything">Follow one story as it moves, or get a morning digest of your subjects.<//>`;
  return html`<div class="page">
    <${Heading} title="Watches" lead="Each check reports only what you have not been told.">
      <a class="button primary" href="#/watches/new"><${Icon} name="plus" />New watch</a>
    <//>
    <${Paged} from=${watches} empty=${empty}>${(items) => html`<ul class="entries">${items.map((watch) => html`
      <li key=${watch.id}><a class="entry" href=${path`#/watches/${watch.id}`}>
        <span class="entry-text"><strong dir="auto">${watch.query}</strong><small>${describeWatch(watch)}</small></span>
        ${watch.paused ? html`<${Badge}>Paused<//>` : html`<${Badge} tone="accent">Watching<//>`}
      </a></li>`)}
    </ul>`}<//>
  </div>`;
}
