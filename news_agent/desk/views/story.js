// The story so far: all that a watch has reported, by date.
import { get, path } from "../core/api.js";
import { capitalised, eventDate } from "../core/format.js";
import { useLoad } from "../core/hooks.js";
import { classes, html } from "../core/html.js";
import { Answer } from "../answer/answer.js";
import { Badge, Empty, Loaded } from "../parts/states.js";
import { Export } from "../review/export.js";
import { plainText } from "../text/markdown.js";

function Entry({ entry, claims, draw }) {
  const { kind, topic, superseded_by: later } = entry;
  const cited = `${entry.text} ${entry.sources.map((id) => `[${id}]`).join("")}`;
  // A later entry may repeat an earlier one's words, and must not take its evidence.
  const own = claims.filter((claim) => claim.sources.every((id) => entry.sources.includes(id)));
  const labels = [
    later && html`<${Badge}>Superseded<//>`,
    kind && kind !== "new" && html`<${Badge} tone=${kind === "updated" ? "accent" : "doubt"}>${capitalised(kind)}<//>`,
    topic && html`<small dir="auto">${topic}</small>`,
  ].filter(Boolean);
  return html`<li class=${classes(later && "superseded")}>
    ${labels.length > 0 && html`<div class="row">${labels}</div>`}
    ${draw(cited, { claims: own })}
    ${later && html`<small>Later: <bdi>${plainText(later)}</bdi></small>`}
  </li>`;
}

const timeline = ({ timeline: entries, claims }) => (draw) =>
  html`<ol class="timeline">${[...Map.groupBy(entries, ({ date }) => date)].map(([date, ofDay]) => html`<li>
    <time datetime=${date}>${eventDate(date)}</time>
    <ul>${ofDay.map((entry) => html`<${Entry} entry=${entry} claims=${claims} draw=${draw} />`)}</ul>
  </li>`)}</ol>`;

export function Story({ watch }) {
  const address = path`v1/watches/${watch.id}/story`;
  const story = useLoad(() => get(address), [address]);
  return html`<${Loaded} from=${story}>${(answer) => answer.timeline?.length
    ? html`
      <${Answer} id=${watch.id} answer=${answer} top=${2} layOut=${timeline(answer)} />
      <div class="row"><${Export} text="Export the story" address="${address}/export" takesLogo=${false} /></div>`
    : html`<${Empty} title="No story yet">The timeline grows with each report.<//>`}
  <//>`;
}
