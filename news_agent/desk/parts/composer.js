// The box in which a question, a topic or a draft is written.
import { useKept } from "../core/hooks.js";
import { classes, html } from "../core/html.js";
import { Button, Form, Submit } from "./controls.js";
import { Options } from "./options.js";

const hasKeyboard = matchMedia("(hover: hover)").matches;

/** What is typed is kept under `name` until it is sent. `action` is a wordy submit button. */
export function Composer({ name, kind, label, placeholder = label, action, options, onOptions, onSend, onStop }) {
  const [text, setText] = useKept(`unsent:${name}`, "");
  const isLong = kind === "check";
  async function send() {
    if (!text.trim()) return;
    await onSend(text.trim());
    setText(null);
  }
  function sendOnEnter(event) {
    if (event.key !== "Enter" || event.isComposing || event.shiftKey) return;
    if (!(event.ctrlKey || event.metaKey) && (isLong || !hasKeyboard)) return;
    event.preventDefault();
    event.currentTarget.form.requestSubmit();
  }
  return html`<${Form} class=${classes("composer", isLong && "long")} onSubmit=${send}>
    <textarea aria-label=${label} placeholder=${placeholder} dir="auto" rows=${isLong ? 6 : 1} value=${text}
      data-first-focus=${hasKeyboard || undefined} onInput=${(event) => setText(event.target.value)} onKeyDown=${sendOnEnter} />
    <div class="composer-foot">
      <${Options} kind=${kind} options=${options} onChange=${onOptions} />
      ${onStop && html`<${Button} icon="stop" onClick=${onStop}>Stop<//>`}
      ${action
        ? html`<${Submit} disabled=${!text.trim()}>${action}<//>`
        : html`<${Submit} look="primary square" icon="send" aria-label="Send" disabled=${!text.trim()} />`}
    </div>
  <//>`;
}
