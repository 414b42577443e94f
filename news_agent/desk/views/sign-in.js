// Find out who is at the desk, and ask when the service cannot tell.
import { get } from "../core/api.js";
import { credentials, keepCredentials, LOCAL_USER } from "../core/credentials.js";
import { html } from "../core/html.js";
import { useRoute, useTitle } from "../core/router.js";
import { Field, Form, Submit, Tick } from "../parts/controls.js";

const IS_LOCAL = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);

const profileAs = (as) => get("v1/me", {}, { as });

/** Our gateway's refusal says where to sign in. The service's own has no such field. */
const isFromGateway = (refusal) => "sign_in" in refusal;

async function attempt(as) {
  try {
    return { profile: await profileAs(as) };
  } catch (error) {
    if (error.status !== 401) throw error;
    return { refusal: error.problem };
  }
}

/** Give `{profile}`, or `{refusal}` if the user must say who they are. */
export async function identify() {
  const first = await attempt(credentials());
  if (first.profile || isFromGateway(first.refusal) || !IS_LOCAL) return first;
  const local = await attempt(LOCAL_USER);
  if (local.profile) keepCredentials(LOCAL_USER);
  return local;
}

export function SignIn({ refusal, onSignedIn }) {
  useTitle("Sign in");
  useRoute();
  async function enter({ key, name, remember }) {
    const given = key ? { key: key.trim() } : { name: name.trim() };
    await profileAs(given).catch((error) => {
      throw key && error.status === 401 ? new Error("That key was not accepted.") : error;
    });
    keepCredentials(given, { remember });
    onSignedIn();
  }
  // The way to the provider and back is the gateway's own, and never another site.
  // It ends with the desk's address, to which the view's is added, so that a shared link survives.
  const signIn = /^\/[^/\\]/.test(refusal.sign_in ?? "") && refusal.sign_in + encodeURIComponent(location.hash);
  return html`<div class="card form">
    <h1>Sign in</h1>
    ${signIn && html`<a class="button primary" href=${signIn} onClick=${() => keepCredentials(null)}>Sign in with your organisation</a>`}
    <${Form} onSubmit=${enter}>
      ${isFromGateway(refusal)
        ? html`<${Field} label="API key" name="key" type="password" required autocomplete="current-password"
            hint="Whoever runs this service can give you one." />`
        : html`<${Field} label="Your name" name="name" required autocomplete="username"
            hint="Your conversations are kept under it." />`}
      <${Tick} name="remember">Remember it on this device<//>
      <${Submit} look=${signIn ? "" : "primary"}>Open the desk<//>
    <//>
  </div>`;
}
