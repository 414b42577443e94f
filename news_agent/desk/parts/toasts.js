// Short messages about what an action did.
import { useEvent } from "../core/hooks.js";
import { html, useEffect, useState } from "../core/html.js";
import { Icon } from "./icons.js";

const SHOWN_MS = 5000;

/** Show a message. One that `stays`, such as an error, waits to be dismissed. */
export function toast(message, { stays = false } = {}) {
  dispatchEvent(new CustomEvent("toast", { detail: { message, stays } }));
}

export function Toasts() {
  const [shown, show] = useState(null);
  useEvent("toast", (event) => show(event.detail));
  useEffect(() => {
    const timer = shown && !shown.stays && setTimeout(() => show(null), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  return html`<div class="toasts" role="status">
    ${shown && html`<div class="toast">
      <span dir="auto">${shown.message}</span>
      <button class="button bare square" aria-label="Dismiss" onClick=${() => show(null)}><${Icon} name="cross" /></button>
    </div>`}
  </div>`;
}
