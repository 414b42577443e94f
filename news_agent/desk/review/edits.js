// Gather a person's edits, and save them together as the next version.
import { path, postOnce } from "../core/api.js";
import { counted } from "../core/format.js";
import { useKept } from "../core/hooks.js";
import { html, useLayoutEffect, useRef, useState } from "../core/html.js";
import { Button, choices, Field, Form, Submit } from "../parts/controls.js";
import { FormButton } from "../parts/dialog.js";
import { VERDICT_LABELS } from "../text/verdicts.js";

const subjectOf = (edit) =>
  "claim" in edit ? `claim ${edit.claim}` : "title" in edit ? "title" : `source ${edit.drop_source}`;

function nameOf(edit) {
  if (edit.remove) return "To be removed";
  return edit.text ? "Rewritten" : `Ruled ${VERDICT_LABELS[edit.verdict].toLowerCase()}`;
}

/** The unsaved edits of one version. A sentence, a source or the title has at most one. */
export function useEdits(run) {
  const [all, setAll] = useKept(`edits:${run.id}`, []);
  const without = (edit) => all.filter((other) => subjectOf(other) !== subjectOf(edit));
  const find = (edit) => all.find((other) => subjectOf(other) === subjectOf(edit));
  return {
    all,
    find,
    changeOf: ({ id }) => find({ claim: id }) && nameOf(find({ claim: id })),
    add: (edit) => setAll([...without(edit), edit]),
    undo: (edit) => setAll(without(edit)),
    discard: () => setAll(null),
  };
}

function EditForm({ action, onSubmit, onCancel, children }) {
  const holder = useRef();
  useLayoutEffect(() => holder.current.querySelector("textarea").focus(), []);
  return html`<div class="tools" ref=${holder}><${Form} onSubmit=${onSubmit}>
    ${children}
    <div class="row end"><${Button} onClick=${onCancel}>Cancel<//><${Submit}>${action}<//></div>
  <//></div>`;
}

/** What a reviewer may do with the chosen sentence. */
export function ClaimTools({ claim, edits }) {
  const [form, setForm] = useState(null);
  const edit = edits.find({ claim: claim.id });
  function close() {
    setForm(null);
    // The control that had the focus is gone, and the keys must go on working.
    document.querySelector(".evidence").focus();
  }
  function add(change) {
    edits.add({ claim: claim.id, ...change });
    close();
  }
  if (edit) {
    return html`<div class="tools unsaved">
      <div><small>${nameOf(edit)}, not saved yet</small><p dir="auto">${edit.text ?? edit.note}</p></div>
      <${Button} look="small" onClick=${() => { edits.undo(edit); close(); }}>Undo<//>
    </div>`;
  }
  if (form === "rewrite") {
    return html`<${EditForm} action="Add to my changes" onSubmit=${add} onCancel=${close}>
      <${Field} as="textarea" label="New sentence" name="text" required rows="3" defaultValue=${claim.text}
        hint="It is checked again when you save. It keeps its citations unless you write others, as in [2]." />
    <//>`;
  }
  if (form === "override") {
    return html`<${EditForm} action="Add to my changes" onSubmit=${add} onCancel=${close}>
      <${Field} as="select" label="Your verdict" name="verdict">${choices(VERDICT_LABELS)}<//>
      <${Field} as="textarea" label="Why" name="note" required rows="2" hint="Shown with your name, beside the check’s verdict." />
    <//>`;
  }
  const { correction } = claim;
  const cited = ({ text, sources }) => `${text} ${sources.map((id) => `[${id}]`).join("")}`;
  return html`<div class="tools row">
    ${correction && html`<${Button} look="small primary" onClick=${() => add({ text: cited(correction) })}>Use the correction<//>`}
    <${Button} look="small" icon="pen" onClick=${() => setForm("rewrite")}>Rewrite<//>
    <${Button} look="small" icon="trash" onClick=${() => add({ remove: true })}>Remove<//>
    <${Button} look="small" icon="review" onClick=${() => setForm("override")}>Override<//>
  </div>`;
}

export function DropSource({ source, edits }) {
  const edit = { drop_source: source.id };
  return edits.find(edit)
    ? html`<${Button} look="small dropped" aria-label="Keep source ${source.id}" onClick=${() => edits.undo(edit)}>Keep<//>`
    : html`<${Button} look="small bare" aria-label="Drop source ${source.id}" onClick=${() => edits.add(edit)}>Drop<//>`;
}

export const Rename = ({ title, edits }) =>
  html`<${FormButton} look="bare" text="Rename" action="Add to my changes" onSubmit=${edits.add}>
    <${Field} label="Title" name="title" required maxlength="160" defaultValue=${edits.find({ title })?.title ?? title} />
  <//>`;

export function SaveBar({ run, edits, onSaved, onRefused }) {
  if (!edits.all.length) return null;
  async function save() {
    try {
      const next = await postOnce(path`v1/runs/${run.id}/edits`, { edits: edits.all });
      edits.discard();
      onSaved(next);
    } catch (error) {
      onRefused();
      throw error;
    }
  }
  return html`<${Form} class="save-bar" onSubmit=${save}>
    <span class="push" role="status">${counted(edits.all.length, "unsaved change")}</span>
    <${Button} look="bare" onClick=${edits.discard}>Discard<//>
    <${Submit} title="The present version stays readable">Save changes<//>
  <//>`;
}
