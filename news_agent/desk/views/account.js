// The user's own dialog: usage, theme, keys and signing out.
import { get } from "../core/api.js";
import { credentials, forgetUser, keepCredentials } from "../core/credentials.js";
import { moment, number } from "../core/format.js";
import { useLoad, useProfile } from "../core/hooks.js";
import { html } from "../core/html.js";
import { device } from "../core/storage.js";
import { Button, choices, Field, Form, Submit } from "../parts/controls.js";
import { DialogButton } from "../parts/dialog.js";
import { Loaded } from "../parts/states.js";

const THEMES = { "": "As the device", light: "Light", dark: "Dark" };

export function applyTheme() {
  document.documentElement.dataset.theme = device.get("theme") ?? "";
}

function setTheme(event) {
  device.set("theme", event.target.value);
  applyTheme();
}

function signOut() {
  const usesCookie = !credentials().key;
  forgetUser();
  location.assign(usesCookie ? "oauth2/sign_out" : location.pathname);
}

async function switchUser({ name }) {
  const given = { name: name.trim() };
  await get("v1/me", {}, { as: given });
  forgetUser();
  keepCredentials(given, { remember: true });
  location.assign(location.pathname);
}

function Details() {
  const me = useLoad(() => get("v1/me"), []);
  const { name } = credentials();
  return html`
    <${Loaded} from=${me}>${({ user_id, groups, usage, allowance }) => html`<dl class="facts">
      <dt>User</dt><dd><bdi>${user_id}</bdi></dd>
      ${groups.length > 0 && html`<dt>Groups</dt><dd>${groups.join(", ")}</dd>`}
      <dt>Used today</dt><dd>${number(usage.total_tokens)} tokens</dd>
      ${allowance && html`<dt>Left</dt><dd>${number(allowance.left)} tokens, until ${moment(allowance.renews_at)}</dd>`}
      <dt>Keys</dt>
      <dd><kbd>N</kbd> <kbd>P</kbd> next and previous doubt<br /><kbd>J</kbd> <kbd>K</kbd> next and previous sentence</dd>
    </dl>`}<//>
    <${Field} as="select" label="Theme" value=${device.get("theme") ?? ""} onChange=${setTheme}>${choices(THEMES)}<//>
    ${name
      ? html`<${Form} class="form inline" onSubmit=${switchUser}>
          <${Field} label="Work under another name" name="name" required /><${Submit} look="">Switch<//>
        <//>
        <small>Each name has its own work. This name’s stays here for when you switch back.</small>`
      : html`<div class="row end"><${Button} onClick=${signOut}>Sign out<//></div>`}`;
}

export function Account() {
  const { user_id: user } = useProfile();
  const text = html`<span class="avatar" aria-hidden="true">${[...user][0].toUpperCase()}</span><bdi>${user}</bdi>`;
  return html`<${DialogButton} look="bare account" text=${text} title="Account" aria-label="Account of ${user}">
    ${() => html`<${Details} />`}
  <//>`;
}
