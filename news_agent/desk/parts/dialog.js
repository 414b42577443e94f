// Modal dialogs. The browser traps the focus, and gives it back on closing.
import { createPortal } from "preact";
import { html, useId, useLayoutEffect, useRef, useState } from "../core/html.js";
import { Button, Form, Submit } from "./controls.js";

/** `children` is a function of `close`. */
export function Dialog({ title, onClose, children }) {
  const dialog = useRef();
  const id = useId();
  const close = () => dialog.current?.close();
  useLayoutEffect(() => dialog.current.showModal(), []);
  // Outside whatever opened it, because one form cannot hold another.
  return createPortal(
    html`<dialog ref=${dialog} aria-labelledby=${id} onClose=${onClose}>
      <h2 id=${id}>${title}</h2>
      ${children(close)}
      <${Button} look="bare dismiss" icon="cross" label="Close" onClick=${close} />
    </dialog>`,
    document.getElementById("dialogs"),
  );
}

export function DialogButton({ text, title = text, children, ...rest }) {
  const [isOpen, setOpen] = useState(false);
  return html`
    <${Button} aria-haspopup="dialog" onClick=${() => setOpen(true)} ...${rest}>${text}<//>
    ${isOpen && html`<${Dialog} title=${title} onClose=${() => setOpen(false)}>${children}<//>`}`;
}

/** A button that opens a form, which closes once `onSubmit` has worked. */
export const FormButton = ({ action, isDestructive, onSubmit, children, ...rest }) =>
  html`<${DialogButton} ...${rest}>${(close) => html`
    <${Form} onSubmit=${async (...fields) => { await onSubmit(...fields); close(); }}>
      ${children}
      <div class="row end">
        <${Button} onClick=${close}>Cancel<//>
        <${Submit} look=${isDestructive ? "danger" : "primary"}>${action}<//>
      </div>
    <//>`}
  <//>`;
