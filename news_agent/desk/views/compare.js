// Two versions of a document, with what changed between them.
import { get, path } from "../core/api.js";
import { counted } from "../core/format.js";
import { useLoad } from "../core/hooks.js";
import { classes, html, useMemo } from "../core/html.js";
import { go } from "../core/router.js";
import { Source } from "../answer/sources.js";
import { choices } from "../parts/controls.js";
import { Empty, Heading, Loaded } from "../parts/states.js";
import { bodyOf, pageOf, titleOf } from "../runs/runs.js";
import { differences } from "../text/differences.js";
import { plainText } from "../text/markdown.js";
import { VERDICT_LABELS } from "../text/verdicts.js";

export function VersionChoice({ label, versions, value, onChange }) {
  const named = versions.map((one) => [one.run_id, `Version ${one.version}${one.sign_offs.length ? ", signed" : ""}`]);
  return html`<select class="chip" aria-label=${label} value=${value} onChange=${(event) => onChange(event.target.value)}>
    ${choices(named)}
  </select>`;
}

function Piece({ change, text }) {
  if (!change) return text;
  return html`<${change === "added" ? "ins" : "del"}><span class="unseen">${change}: </span>${text}<//>`;
}

const Section = ({ title, children }) =>
  children.length > 0 && html`<section><h2>${title}</h2><ul class="form">${children.map((child) => html`<li>${child}</li>`)}</ul></section>`;

function Changes({ older, newer }) {
  const blocks = useMemo(() => differences(bodyOf(older), bodyOf(newer)), [older, newer]);
  const changed = blocks.filter(({ change }) => change).length;
  const onlyIn = (one, other) =>
    one.sources.filter(({ id }) => !other.sources.some((source) => source.id === id))
      .map((source) => html`<${Source} source=${source} />`);
  const rulings = newer.claims
    .filter(({ review, text }) => review && !older.claims.some((c) => c.text === text && c.review?.at === review.at))
    .map(({ text, verdict, review }) => html`
      <p dir="auto">${plainText(text)}</p>
      <small>${VERDICT_LABELS[verdict]}, by ${review.user ?? "a former user"}: <bdi>${review.note}</bdi></small>`);
  return html`
    <p class="quiet">
      ${changed ? html`${counted(changed, "passage")} changed. New words are <ins>underlined</ins>, and old ones <del>struck out</del>.` : "The text is the same in both."}
    </p>
    <div class="prose differences" lang=${newer.language}>${blocks.map(({ kind, change, pieces }) => html`
      <p dir="auto" class=${classes(`as-${kind}`, change && "differs")}>${pieces.map(Piece)}</p>`)}
    </div>
    <${Section} title="New rulings">${rulings}<//>
    <${Section} title="Sources added">${onlyIn(newer, older)}<//>
    <${Section} title="Sources dropped">${onlyIn(older, newer)}<//>`;
}

export function Compare({ olderId, newerId }) {
  const addresses = [path`v1/runs/${olderId}`, path`v1/runs/${newerId}`, path`v1/runs/${newerId}/versions`];
  const loaded = useLoad(() => Promise.all(addresses.map((address) => get(address))), addresses);
  const compare = (older, newer) => go(path`#/compare/${older}/${newer}`);
  return html`<${Loaded} from=${loaded}>${([older, newer, { items }]) => {
    const versions = items.filter(({ version }) => version);
    return html`
      <header class="bar">
        <span class="bar-title">
          <${VersionChoice} label="From" versions=${versions} value=${olderId} onChange=${(id) => compare(id, newerId)} />
          to
          <${VersionChoice} label="To" versions=${versions} value=${newerId} onChange=${(id) => compare(olderId, id)} />
        </span>
        <a class="button" href=${pageOf(newer)}>Back to the document</a>
      </header>
      <div class="page">
        <${Heading} title="What changed" lead=${html`<bdi>${titleOf(newer)}</bdi>`} />
        ${older.answer && newer.answer
          ? html`<${Changes} older=${older.answer} newer=${newer.answer} />`
          : html`<${Empty} title="Nothing to compare">One of these versions was not finished.<//>`}
      </div>`;
  }}<//>`;
}
