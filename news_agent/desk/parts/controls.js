// Buttons and forms that show their own progress and errors.
import { classes, html, useId, useState } from "../core/html.js";
import { Icon } from "./icons.js";
import { toast } from "./toasts.js";

/** A button whose `onClick` may be slow or fail. With a `label`, only its icon shows. */
export function Button({ look, icon, label, onClick, children, ...rest }) {
  const [isBusy, setBusy] = useState(false);
  async function click(event) {
    if (isBusy) return;
    setBusy(true);
    try {
      await onClick?.(event);
    } catch (error) {
      toast(error.message, { stays: true });
    }
    setBusy(false);
  }
  return html`<button type="button" class=${classes("button", look, label && "square")}
    aria-label=${label} title=${label} aria-busy=${isBusy} onClick=${click} ...${rest}>
    ${icon && html`<${Icon} name=${icon} />`}${children}
  </button>`;
}

export const Submit = ({ look = "primary", icon, children, ...rest }) =>
  html`<button class=${classes("button", look)} ...${rest}>${icon && html`<${Icon} name=${icon} />`}${children}</button>`;

/** A form that hands `onSubmit` its fields by name, and keeps them if that fails. */
export function Form({ onSubmit, children, ...rest }) {
  const [{ isBusy, error }, setState] = useState({});
  async function submit(event) {
    event.preventDefault();
    if (isBusy) return;
    const form = event.currentTarget;
    setState({ isBusy: true });
    try {
      await onSubmit(Object.fromEntries(new FormData(form)), form);
      setState({});
    } catch (error) {
      setState({ error });
    }
  }
  return html`<form class="form" onSubmit=${submit} aria-busy=${Boolean(isBusy)} ...${rest}>
    ${children}
    ${error && html`<p class="form-error" role="alert"><${Icon} name="warning" />${error.message}</p>`}
  </form>`;
}

/** A labelled input, or another element named by `as`. */
export function Field({ label, hint, as = "input", children, ...rest }) {
  const id = useId();
  return html`<div class="field">
    <label for=${id}>${label}</label>
    <${as} id=${id} dir="auto" aria-describedby=${hint && `${id}-hint`} ...${rest}>${children}<//>
    ${hint && html`<small id="${id}-hint">${hint}</small>`}
  </div>`;
}

/** The options of a select, from `{value: label}` or a list of such pairs. */
export const choices = (labels) =>
  (Array.isArray(labels) ? labels : Object.entries(labels)).map(
    ([value, label]) => html`<option value=${value}>${label}</option>`,
  );

export const Tick = ({ type = "checkbox", hint, children, ...rest }) =>
  html`<label class="tick">
    <input type=${type} ...${rest} />
    <span><bdi>${children}</bdi>${hint && html`<small>${hint}</small>`}</span>
  </label>`;
