// One question of a conversation, with its answer.
import { path, post } from "../core/api.js";
import { clipped, moment } from "../core/format.js";
import { classes, html } from "../core/html.js";
import { Answer } from "../answer/answer.js";
import { Files } from "../answer/files.js";
import { Button, Field } from "../parts/controls.js";
import { FormButton } from "../parts/dialog.js";
import { Icon } from "../parts/icons.js";
import { toast } from "../parts/toasts.js";
import { Export } from "../review/export.js";
import { useProgress } from "../runs/follow.js";
import { RunBadge, RunRow } from "../runs/run-list.js";
import { RunState, Warnings } from "../runs/run-state.js";
import { pageOf } from "../runs/runs.js";
import { PastSteps } from "../runs/steps.js";

const LONG_QUESTION = 200;

export const Suggestions = ({ label, questions, onAsk }) =>
  questions.length > 0 && html`<div class="suggestions" role="group" aria-label=${label}>
    <p class="label" aria-hidden="true">${label}</p>
    ${questions.map((question) => html`
      <${Button} look="suggestion" onClick=${() => onAsk(question)}><span dir="auto">${question}</span><${Icon} name="right" /><//>`)}
  </div>`;

function Actions({ run, onChange }) {
  const rate = async (feedback) => onChange(await post(path`v1/runs/${run.id}/feedback`, feedback));
  async function copy() {
    await navigator.clipboard.writeText(run.answer.text);
    toast("Copied, with its sources.");
  }
  const rating = run.feedback?.rating;
  return html`<div class="row actions">
    ${run.answer.claims.length > 0 && html`
      <a class="button bare small" href=${pageOf(run)}><${Icon} name="pen" />Review and sign</a>
      <${Export} look="bare small" address=${path`v1/runs/${run.id}/export`} />`}
    ${isSecureContext && html`<${Button} look="bare small" icon="copy" label="Copy the answer" onClick=${copy} />`}
    <${Button} look="bare small" icon="thumbUp" label="Good answer" aria-pressed=${rating === "up"}
      onClick=${() => rate({ rating: "up" })} />
    <${FormButton} look="bare small" icon="thumbDown" label="Poor answer" aria-pressed=${rating === "down"}
      title="What was wrong?" action="Send" onSubmit=${({ comment }) => rate({ rating: "down", comment: comment || null })}>
      <${Field} as="textarea" label="Comment (optional)" name="comment" rows="3" />
    <//>
    ${run.sign_offs.length > 0 && html`<${RunBadge} run=${run} />`}
    <small class="when">${run.edited && "Edited · "}${moment(run.created_at)}</small>
  </div>`;
}

function Finished({ run, onChange }) {
  const toReview = () => html`<div class="tools">
    <a class="button small" href=${pageOf(run) + location.hash.replace(/^[^?]*/, "")}><${Icon} name="pen" />Correct this sentence</a>
  </div>`;
  const isDocument = run.kind === "brief";
  const { files, claims, sources } = run.answer;
  // Its text only gives the files' paths, for clients that have no buttons.
  const isOnlyFiles = files?.length > 0 && !claims.length && !sources.length;
  return html`
    <${PastSteps} run=${run} />
    <${Warnings} warnings=${run.warnings} />
    ${isDocument
      ? html`<div class="card document-card"><${RunRow} run=${run} /></div>`
      : !isOnlyFiles && html`<${Answer} runId=${run.id} answer=${run.answer} top=${3} toolsFor=${toReview} />`}
    <${Files} files=${files} />
    ${!isDocument && html`<${Actions} run=${run} onChange=${onChange} />`}`;
}

export function Turn({ run, isLast, onChange }) {
  const progress = useProgress(run, onChange);
  // An edited check's query is the draft before its corrections, which the verdicts are not about.
  const asked = run.kind === "check" && run.edited ? "Fact check, after edits" : run.query;
  return html`<article class="turn" id=${run.id}>
    <h2 class=${classes("question", asked.length > LONG_QUESTION && "long")} dir="auto">${clipped(asked, 1000)}</h2>
    ${run.answer
      ? html`<${Finished} run=${run} onChange=${onChange} />`
      : html`<${RunState} run=${run} progress=${progress} top=${3} onChange=${onChange} onRetry=${isLast && onChange} />`}
  </article>`;
}
