// Share a document with a user or a group, and take that back.
import { erase, get, path, post } from "../core/api.js";
import { useLoad } from "../core/hooks.js";
import { html } from "../core/html.js";
import { Button, choices, Field, Form, Submit } from "../parts/controls.js";
import { DialogButton } from "../parts/dialog.js";
import { Loaded } from "../parts/states.js";
import { pageOf } from "../runs/runs.js";

const ROLES = { reader: "Can read", reviewer: "Can edit and sign" };

function Shares({ run }) {
  const address = path`v1/runs/${run.id}/shares`;
  const shares = useLoad(() => get(address), [address]);
  async function share({ kind, name, role }, form) {
    await post(address, { [kind]: name.trim(), role });
    form.reset();
    shares.reload();
  }
  async function unshare({ id }) {
    await erase(address + path`/${id}`);
    shares.reload();
  }
  return html`
    <p class="quiet">They see this document, its versions and its quotes, and nothing else of the conversation.</p>
    <${Form} onSubmit=${share}>
      <${Field} label="Name" name="name" required hint="The id that they sign in with, or the name of a group." />
      <div class="pair">
        <${Field} as="select" label="Share with" name="kind">${choices({ user: "A person", group: "A group" })}<//>
        <${Field} as="select" label="Role" name="role">${choices(ROLES)}<//>
      </div>
      <div class="row end"><${Submit}>Share<//></div>
    <//>
    <${Loaded} from=${shares}>${({ items }) => items.length === 0
      ? html`<p class="quiet">Only you can see it so far.</p>`
      : html`
        <ul class="entries">${items.map((one) => html`<li key=${one.id} class="entry">
          <span class="entry-text">
            <bdi>${one.user ?? one.group}</bdi>
            <small>${one.group && "Group · "}${ROLES[one.role]}</small>
          </span>
          <${Button} look="bare" icon="trash" label="Stop sharing with ${one.user ?? one.group}" onClick=${() => unshare(one)} />
        </li>`)}</ul>
        <${Field} label="Link to send them" readonly value=${new URL(pageOf(run), location.href).href}
          onFocus=${(event) => event.target.select()} />`}
    <//>`;
}

export const Share = ({ run }) =>
  html`<${DialogButton} icon="share" text="Share">${() => html`<${Shares} run=${run} />`}<//>`;
