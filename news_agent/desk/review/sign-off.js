// Sign a version off, and show who has.
import { path, post } from "../core/api.js";
import { counted, moment } from "../core/format.js";
import { useProfile } from "../core/hooks.js";
import { html } from "../core/html.js";
import { DOUBT, move } from "../answer/selection.js";
import { Button, Field } from "../parts/controls.js";
import { DialogButton, FormButton } from "../parts/dialog.js";
import { Notice } from "../parts/states.js";
import { isDoubt } from "../text/verdicts.js";

export function SignOff({ run, hasUnsaved, onSigned }) {
  const me = useProfile().user_id;
  if (run.sign_offs.some(({ user }) => user === me)) return null;
  const button = { look: "primary", icon: "review", text: "Sign off" };
  const doubts = run.answer.claims.filter(isDoubt).length;
  if (hasUnsaved) {
    return html`<${DialogButton} ...${button} title="Save your changes first">${(close) => html`
      <p>A sign-off is for one saved version. Save your changes or discard them, and then sign.</p>
      <div class="row end"><${Button} look="primary" onClick=${close}>Go back<//></div>`}
    <//>`;
  }
  if (doubts) {
    return html`<${DialogButton} ...${button} title="${counted(doubts, "doubt")} to resolve first">${(close) => html`
      <p>Read the evidence for each doubtful sentence. Then rewrite it, remove it, or give your own verdict with a note.</p>
      <div class="row end">
        <${Button} look="primary" onClick=${() => { close(); move(DOUBT, 1); }}>Show the next doubt<//>
      </div>`}
    <//>`;
  }
  const sign = async ({ note }) =>
    onSigned(await post(path`v1/runs/${run.id}/sign-off`, note.trim() ? { note } : {}));
  return html`<${FormButton} ...${button} action="Sign as ${me}" onSubmit=${sign}>
    <p>Your name and the time go on record for exactly this text and its evidence, and exports show them. A later version starts unsigned.</p>
    <${Field} as="textarea" label="Note (optional)" name="note" rows="2" />
  <//>`;
}

export const Signatures = ({ run }) =>
  run.sign_offs.map(({ user, at, note, digest }) => html`
    <${Notice} tone="good" title="Signed off by ${user ?? "a former user"}, ${moment(at)}">
      ${note && html`<p dir="auto">${note}</p>`}
      <small title=${digest}>Digest ${digest.slice(0, 16)}</small>
    <//>`);
