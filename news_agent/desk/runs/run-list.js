// Lists of runs, each a link to its page.
import { clipped, day } from "../core/format.js";
import { useProfile } from "../core/hooks.js";
import { html } from "../core/html.js";
import { Badge, Paged } from "../parts/states.js";
import { plainText } from "../text/markdown.js";
import { isDoubt } from "../text/verdicts.js";
import { isLive, kindOf, pageOf, titleOf } from "./runs.js";

export function RunBadge({ run }) {
  if (run.status === "waiting") return html`<${Badge} tone="accent">Plan to approve<//>`;
  if (isLive(run)) return html`<${Badge} tone="accent">Under way<//>`;
  if (run.status === "failed") return html`<${Badge} tone="bad">Failed<//>`;
  if (!run.answer) return html`<${Badge}>Stopped<//>`;
  if (run.sign_offs.length) return html`<${Badge} tone="good" icon="review">Signed<//>`;
  const doubts = run.answer.claims.filter(isDoubt).length;
  return doubts ? html`<${Badge} tone="doubt">${doubts} to resolve<//>` : html`<${Badge}>Draft<//>`;
}

export function RunRow({ run }) {
  const { answer } = run;
  const me = useProfile().user_id;
  const details = [
    kindOf(run),
    answer?.version > 1 && `Version ${answer.version}`,
    run.owner && run.owner !== me && `From ${run.owner}, to ${run.role === "reviewer" ? "review" : "read"}`,
    day(run.created_at),
  ];
  // A sentence shown apart from its verdict must be a sound one, or the user's own.
  const sound = answer?.claims.find((claim) => claim.text !== answer.title && claim.verdict === "supported");
  const opening = answer && (run.kind === "check" ? run.query : sound && plainText(sound.text));
  return html`<a class="entry" href=${pageOf(run)}>
    <span class="entry-text">
      <strong dir="auto">${titleOf(run)}</strong>
      ${opening && html`<span dir="auto">${clipped(opening, 200)}</span>`}
      <small>${details.filter(Boolean).join(" · ")}</small>
    </span>
    <${RunBadge} run=${run} />
  </a>`;
}

/** Keep one run of each document. The list is newest first, and a failed revision hides nothing. */
function newestVersions(runs) {
  const retried = new Set(runs.map((run) => run.retry_of));
  const seen = new Set();
  return runs.filter((run) => {
    const document = run.first_version ?? run.id;
    const isLost = run.revision_of && !run.answer && !isLive(run);
    return !retried.has(run.id) && !isLost && !seen.has(document) && seen.add(document);
  });
}

export const RunList = ({ from, empty }) =>
  html`<${Paged} from=${from} empty=${empty}>${(runs) => html`
    <ul class="entries">${newestVersions(runs).map((run) => html`<li key=${run.id}><${RunRow} run=${run} /></li>`)}</ul>`}
  <//>`;
