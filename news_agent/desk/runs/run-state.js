// All that is shown of a run but its finished answer: its plan, its progress, or how it failed.
import { path, post } from "../core/api.js";
import { html } from "../core/html.js";
import { Draft } from "../answer/answer.js";
import { Button } from "../parts/controls.js";
import { Notice } from "../parts/states.js";
import { PlanEditor, PlanProgress } from "./plan.js";
import { isLive } from "./runs.js";
import { LiveSteps } from "./steps.js";

export function Warnings({ warnings }) {
  if (!warnings.length) return null;
  const messages = [...new Set(warnings.map(({ message }) => message))];
  if (messages.length === 1) return html`<${Notice} tone="warning">${messages[0]}<//>`;
  return html`<${Notice} tone="warning"><details>
    <summary>${messages.length} things were skipped or did not work</summary>
    <ul>${messages.map((message) => html`<li dir="auto">${message}</li>`)}</ul>
  </details><//>`;
}

/** `onRetry` is given the new run. Without it, no retry is offered. */
export function RunState({ run, progress, top, onChange, onRetry }) {
  if (run.status === "waiting") return html`<${PlanEditor} run=${run} onChange=${onChange} />`;
  if (progress.error) {
    return html`<${Notice} tone="error" title="This run cannot be followed">${progress.error.message}<//>`;
  }
  if (isLive(run)) {
    // A chat turn can become a brief, and only its plan says so while it runs.
    const hasPlan = progress.plan && progress.steps.some((step) => step.node_name === "plan_node");
    return html`
      <${LiveSteps} run=${run} progress=${progress} />
      ${hasPlan && run.kind !== "check" && html`<${PlanProgress} run=${run} progress=${progress} />`}
      <${Warnings} warnings=${progress.warnings} />
      ${progress.text && html`<${Draft} id=${run.id} top=${top} ...${progress} />`}`;
  }
  const retry = onRetry && html`
    <${Button} onClick=${async () => onRetry(await post(path`v1/runs/${run.id}/retry`))}>Try again<//>`;
  const unchecked = run.partial_text && "The text below is unfinished and has not been checked.";
  return html`
    ${run.error
      ? html`<${Notice} tone="error" title="This did not finish" action=${retry}>${run.error.message} ${unchecked}<//>`
      : html`<${Notice} title="Stopped" action=${retry}>${unchecked}<//>`}
    ${run.partial_text && html`<${Draft} id=${run.id} top=${top} text=${run.partial_text} />`}`;
}
