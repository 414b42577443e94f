// One run as a document: follow it, read it, correct it, share it and sign it.
import { get, path, post, postOnce } from "../core/api.js";
import { moment } from "../core/format.js";
import { useLoad, useProfile } from "../core/hooks.js";
import { html } from "../core/html.js";
import { go, useTitle } from "../core/router.js";
import { Answer } from "../answer/answer.js";
import { Files } from "../answer/files.js";
import { Button, Field } from "../parts/controls.js";
import { FormButton } from "../parts/dialog.js";
import { Icon } from "../parts/icons.js";
import { Loaded, Notice } from "../parts/states.js";
import { ClaimTools, DropSource, Rename, SaveBar, useEdits } from "../review/edits.js";
import { Export } from "../review/export.js";
import { Share } from "../review/share.js";
import { Signatures, SignOff } from "../review/sign-off.js";
import { useProgress } from "../runs/follow.js";
import { RunBadge } from "../runs/run-list.js";
import { RunState, Warnings } from "../runs/run-state.js";
import { bodyOf, conversationOf, isLive, kindOf, pageOf, titleOf } from "../runs/runs.js";
import { PastSteps } from "../runs/steps.js";
import { plainText } from "../text/markdown.js";
import { firstCodePoints } from "../text/spans.js";
import { VersionChoice } from "./compare.js";

const open = (run) => go(pageOf(run));

function Unfinished({ run, progress, onChange }) {
  const isOwner = run.role === "owner";
  const stop = async () => onChange(await post(path`v1/runs/${run.id}/cancel`));
  return html`
    <header class="bar">
      <span class="bar-title">${kindOf(run)}<${RunBadge} run=${run} /></span>
      ${run.revision_of && html`<a class="button bare small" href=${pageOf({ id: run.revision_of })}>The version before</a>`}
      ${isOwner && isLive(run) && html`<${Button} look="small" icon="stop" onClick=${stop}>Stop<//>`}
    </header>
    <div class="page">
      <h1 dir="auto">${run.kind === "check" ? "Checking the draft" : titleOf(run)}</h1>
      <${RunState} run=${run} progress=${progress} top=${2} onChange=${onChange} onRetry=${isOwner && open} />
    </div>`;
}

function Revise({ run }) {
  const revise = async ({ message }) => open(await postOnce(path`v1/runs/${run.id}/revise`, { message }));
  const hasModel = useProfile().has_model;
  // With no model a revision quotes afresh, which would undo a person's edits.
  if (run.edited && !hasModel) return null;
  return html`<${FormButton} look="bare" text="Revise" title="Revise the brief" action="Write the next version" onSubmit=${revise}>
    <${Field} as="textarea" label="What should change?" name="message" required rows="3"
      hint="As in “make it shorter” or “add the union’s side”. This version stays readable." />
  <//>`;
}

/** A check ends with a section that lists its verdicts. The evidence shows the same, so it is folded. */
function withListFolded(answer) {
  const body = bodyOf(answer);
  const claimed = firstCodePoints(body, Math.max(0, ...answer.claims.map(({ end }) => end))).length;
  const at = body.lastIndexOf("\n## ");
  if (!claimed || at < claimed) return undefined;
  const [section, ...notes] = body.slice(at + 1).split(/\n\n(?=\*)/);
  const [heading, ...list] = section.split("\n");
  return (draw) => html`
    ${draw(body.slice(0, at), { hasOffsets: true })}
    ${draw(notes.join("\n\n"), { claims: [] })}
    <details class="folded">
      <summary><${Icon} name="right" />${plainText(heading)}</summary>
      ${draw(list.join("\n"), { claims: [] })}
    </details>`;
}

function Finished({ run, onChange }) {
  const { answer } = run;
  const versions = useLoad(() => get(path`v1/runs/${run.id}/versions`), [run.id, run.sign_offs.length]);
  const made = versions.data?.items.filter(({ version }) => version) ?? [];
  const at = made.findIndex(({ run_id }) => run_id === run.id);
  const newer = at >= 0 && at < made.length - 1 && made.at(-1);
  const edits = useEdits(run);
  const isOwner = run.role === "owner";
  const mayEdit = run.role !== "reader" && !newer && answer.claims.length > 0;
  const recheck = async () => open(await postOnce(path`v1/runs/${run.id}/recheck`, {}));
  const newTitle = edits.find({ title: "" })?.title;

  return html`
    <header class="bar">
      <span class="bar-title">
        ${kindOf(run)}
        ${made.length > 1 && html`<${VersionChoice} label="Version" versions=${made} value=${run.id} onChange=${(id) => open({ id })} />`}
        <${RunBadge} run=${run} />
      </span>
      ${isOwner && html`<${Share} run=${run} />`}
      <${Export} address=${path`v1/runs/${run.id}/export`} look=${run.sign_offs.length ? "primary" : ""} />
      ${mayEdit && html`<${SignOff} run=${run} hasUnsaved=${edits.all.length > 0} onSigned=${onChange} />`}
    </header>
    <div class="page reading">
      <div class="row byline">
        <small class="push">
          ${run.edited ? `Edited by ${run.edited_by ?? "a former user"}, ` : ""}${moment(answer.cached_at ?? run.finished_at)}
          ${!isOwner && ` · Shared by ${run.owner}`}
        </small>
        ${at > 0 && html`<a class="button bare" href=${path`#/compare/${made[at - 1].run_id}/${run.id}`}>Compare</a>`}
        ${mayEdit && html`<${Rename} title=${titleOf(run)} edits=${edits} />`}
        ${isOwner && !newer && run.kind === "brief" && html`<${Revise} run=${run} />`}
        ${isOwner && answer.claims.length > 0 && html`<${Button} look="bare" title="Check it against today’s news" onClick=${recheck}>Check again<//>`}
        ${isOwner && html`<a class="button bare" href=${conversationOf(run) + path`?in=${run.id}`}>
          ${run.kind === "chat" ? "Open the conversation" : "Ask about it"}
        </a>`}
      </div>
      ${newer && html`<${Notice} tone="warning" title="There is a newer version"
        action=${html`<a class="button" href=${pageOf({ id: newer.run_id })}>Open version ${newer.version}</a>`}>
        Only the newest can be edited or signed.
      <//>`}
      <${Signatures} run=${run} />
      ${answer.revision_note && html`<p class="quiet" dir="auto">${plainText(answer.revision_note)}</p>`}
      ${newTitle && html`<${Notice} title="New title, not saved yet"><bdi>${newTitle}</bdi><//>`}
      <${Warnings} warnings=${run.warnings} />
      <${Answer} runId=${run.id} answer=${answer} showsSources changeOf=${edits.changeOf}
        layOut=${run.kind === "check" && withListFolded(answer)}
        ...${answer.text.startsWith("# ") ? { top: 1 } : { top: 2, title: html`<h1 dir="auto">${titleOf(run)}</h1>` }}
        toolsFor=${(claim) => (mayEdit || edits.changeOf(claim)) && html`<${ClaimTools} key=${claim.id} claim=${claim} edits=${edits} />`}
        actionFor=${(source) => mayEdit && html`<${DropSource} source=${source} edits=${edits} />`} />
      <${Files} files=${answer.files} />
      ${isOwner && html`<${PastSteps} run=${run} />`}
    </div>
    <${SaveBar} run=${run} edits=${edits} onSaved=${open} onRefused=${versions.reload} />`;
}

function Run({ run, onChange }) {
  const progress = useProgress(run, onChange);
  useTitle(titleOf(run));
  return html`<${run.answer ? Finished : Unfinished} run=${run} progress=${progress} onChange=${onChange} />`;
}

export function Reading({ runId }) {
  const loaded = useLoad(() => get(path`v1/runs/${runId}`), [runId]);
  return html`<${Loaded} from=${loaded}>${(run) => html`<${Run} run=${run} onChange=${(now) => loaded.update(() => now)} />`}<//>`;
}
