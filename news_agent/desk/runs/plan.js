// A brief's plan: edit and approve it, watch it being researched, and steer it.
import { path, post } from "../core/api.js";
import { useKept } from "../core/hooks.js";
import { html } from "../core/html.js";
import { Button, Form, Submit } from "../parts/controls.js";
import { Icon } from "../parts/icons.js";
import { toast } from "../parts/toasts.js";

export function PlanEditor({ run, onChange }) {
  const [questions, setQuestions] = useKept(`plan:${run.id}`, run.plan ?? []);
  const kept = questions.map((question) => question.trim()).filter(Boolean);
  async function approve() {
    onChange(await post(path`v1/runs/${run.id}/approve`, { questions: kept }));
    setQuestions(null);
  }
  function addQuestion({ currentTarget: { form } }) {
    setQuestions([...questions, ""]);
    requestAnimationFrame(() => form.querySelector("li:last-child textarea").focus());
  }
  return html`<${Form} class="form card plan" onSubmit=${approve}>
    <div>
      <h2>The plan</h2>
      <p class="quiet">Each question is researched by itself. Change any of them before the work starts.</p>
    </div>
    <ol>${questions.map((question, at) => html`<li>
      <span class="plan-number" aria-hidden="true">${at + 1}</span>
      <textarea aria-label="Question ${at + 1}" dir="auto" rows="1" value=${question}
        onInput=${(event) => setQuestions(questions.with(at, event.target.value))} />
      <${Button} look="bare" icon="cross" label="Remove question ${at + 1}"
        onClick=${() => setQuestions(questions.toSpliced(at, 1))} />
    </li>`)}</ol>
    <div class="row">
      <${Button} look="bare push" icon="plus" onClick=${addQuestion}>Add a question<//>
      <${Button} onClick=${async () => onChange(await post(path`v1/runs/${run.id}/cancel`))}>Cancel the brief<//>
      <${Submit} disabled=${!kept.length}>Approve and research<//>
    </div>
  <//>`;
}

export function PlanProgress({ run, progress }) {
  // A researcher's report begins with its question, and ends with what it kept.
  const reports = progress.steps
    .filter((step) => step.node_name === "research_node")
    .map((step) => step.node_output.split("\n"));
  const questions = (!run.revision_of && run.plan) || progress.plan;
  const isGathered = progress.steps.some((step) => step.node_name === "evidence_node");
  async function steer({ message }, form) {
    await post(path`v1/runs/${run.id}/steer`, { message });
    form.reset();
    toast("Noted. The remaining steps will follow it.");
  }
  return html`<section class="card plan" aria-label="Progress">
    <ol>${questions.map((question) => {
      const report = reports.findLast((lines) => lines[0] === question);
      const isDone = Boolean(report) || isGathered;
      return html`<li class="progress">
        ${isDone ? html`<${Icon} name="check" />` : html`<i class="spinner" />`}
        <span dir="auto">${question}</span>
        <small>${report?.at(-1) ?? (isDone ? "Done." : "Researching…")}</small>
      </li>`;
    })}</ol>
    <${Form} class="form inline" onSubmit=${steer}>
      <input name="message" required dir="auto" aria-label="Steer the brief" placeholder="Steer it, as in “focus on the costs”" />
      <${Submit} look="">Steer<//>
    <//>
  </section>`;
}
