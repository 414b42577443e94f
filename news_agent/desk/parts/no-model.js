import { useProfile } from "../core/hooks.js";
import { html } from "../core/html.js";
import { Notice } from "./states.js";

/** Say, if no model is set up, what that means for this view and how to add one. */
export function NoModel({ children }) {
  if (useProfile().has_model) return null;
  return html`<${Notice} title="No model is set up">
    ${children} To add one, put <code>OPENAI_API_KEY</code> in the service’s <code>.env</code> file,
    or <code>OPENAI_BASE_URL</code> for a server of your own, and start it again.
  <//>`;
}
