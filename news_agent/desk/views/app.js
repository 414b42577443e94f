// The shell: who is signed in, the sidebar, and the view that the address names.
import { Profile, useEvent, useLoad } from "../core/hooks.js";
import { classes, html, useEffect, useErrorBoundary, useRef, useState } from "../core/html.js";
import { useRoute } from "../core/router.js";
import { useSentenceKeys } from "../answer/selection.js";
import { Button } from "../parts/controls.js";
import { Empty, Heading, Loaded, Notice } from "../parts/states.js";
import { Toasts } from "../parts/toasts.js";
import { applyTheme } from "./account.js";
import { Admin } from "./admin.js";
import { Briefs } from "./briefs.js";
import { Compare } from "./compare.js";
import { Conversation } from "./conversation.js";
import { Documents } from "./documents.js";
import { Home } from "./home.js";
import { Reading } from "./reading.js";
import { Review } from "./review.js";
import { Search } from "./search.js";
import { Brand, Sidebar } from "./sidebar.js";
import { identify, SignIn } from "./sign-in.js";
import { NewWatch, Watch } from "./watch.js";
import { Watches } from "./watches.js";

function View({ route }) {
  const [error] = useErrorBoundary(reportError);
  const [name, id, more] = route.parts;
  if (error) return html`<${Notice} tone="error" title="This view could not be drawn">${error.message}<//>`;
  if (name === "ask" && id) return html`<${Conversation} threadId=${id} />`;
  if (name === "" || name === "ask") return html`<${Home} documents=${route.params.getAll("document")} />`;
  if (name === "search") return html`<${Search} words=${route.params.get("q") ?? ""} />`;
  if (name === "briefs") return html`<${Briefs} />`;
  if (name === "read" && id) return html`<${Reading} runId=${id} />`;
  if (name === "compare" && more) return html`<${Compare} olderId=${id} newerId=${more} />`;
  if (name === "review") return html`<${Review} />`;
  if (name === "watches" && id === "new") return html`<${NewWatch} />`;
  if (name === "watches") return id ? html`<${Watch} watchId=${id} tab=${more} />` : html`<${Watches} />`;
  if (name === "documents") return html`<${Documents} documentId=${id} />`;
  if (name === "admin") return html`<${Admin} />`;
  return html`<div class="page">
    <${Heading} title="No such page" />
    <${Empty} title="This address leads nowhere"><a href="#/">Ask a question</a> instead.<//>
  </div>`;
}

function Shell() {
  const route = useRoute();
  const main = useRef();
  const [isMenuOpen, setMenuOpen] = useState(false);
  useSentenceKeys();
  useEffect(() => setMenuOpen(false), [route]);
  useEffect(() => {
    scrollTo(0, 0);
    const first = route.where === "" && main.current.querySelector("[data-first-focus]");
    (first || main.current).focus({ preventScroll: true });
  }, [route.where]);
  return html`<div class=${classes("shell", isMenuOpen && "menu-open")}>
    <header class="top-bar">
      <${Button} look="skip" onClick=${() => main.current.focus()}>Skip to the content<//>
      <${Brand} />
      <${Button} look="bare menu" icon=${isMenuOpen ? "cross" : "menu"} label="Menu" aria-expanded=${isMenuOpen}
        onClick=${() => setMenuOpen(!isMenuOpen)} />
    </header>
    <${Sidebar} route=${route} onLeave=${() => setMenuOpen(false)} />
    <main ref=${main} tabindex="-1"><${View} key=${route.where} route=${route} /></main>
    <div id="beside" />
    <${Toasts} />
  </div>`;
}

export function App() {
  const caller = useLoad(identify, []);
  useEvent("signed-out", caller.reload);
  useEffect(applyTheme, []);
  if (caller.data?.profile) {
    const { profile } = caller.data;
    return html`<${Profile.Provider} value=${profile}><${Shell} key=${profile.user_id} /><//>`;
  }
  return html`<main class="door">
    <${Brand} />
    <${Loaded} from=${caller}>${({ refusal }) => html`<${SignIn} refusal=${refusal} onSignedIn=${caller.reload} />`}<//>
  </main>`;
}
