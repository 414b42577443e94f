// Sign a version off, and show who has.
import { get, path, post } from "../core/api.js";
import { credentials, LOCAL_USER } from "../core/credentials.js";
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
  // On one's own machine nobody has asked for a name, and "local" is no signature to hand on.
  const asksName = credentials().name === LOCAL_USER.name && run.role === "owner";
  async function sign({ note, name = "" }) {
    const address = path`v1/runs/${run.id}`;
    const as = name.trim() && name.trim() !== me ? { name: name.trim() } : undefined;
    if (as) await post(`${address}/shares`, { user: as.name, role: "reviewer" });
    await post(`${address}/sign-off`, note.trim() ? { note } : {}, { as });
    onSigned(await get(address));
  }
  return html`<${FormButton} ...${button} action=${asksName ? "Sign" : `Sign as ${me}`} onSubmit=${sign}>
    <p>Your name and the time go on record for exactly this text and its evidence, and exports say who signed. A later version starts unsigned.</p>
    ${asksName && html`<${Field} label="Your name (optional)" name="name" placeholder=${me} autocomplete="name"
      hint="The document is shared with this name, which then signs it." />`}
    <${Field} as="textarea" label="Note (optional)" name="note" rows="2" />
  <//>`;
}

export const Signatures = ({ run }) =>
  run.sign_offs.map(({ user, at, note, digest }) => html`
    <${Notice} tone="good" title="Signed off by ${user ?? "a former user"}, ${moment(at)}">
      ${note && html`<p dir="auto">${note}</p>`}
      <small title=${digest}>Digest ${digest.slice(0, 16)}</small>
    <//>`);
