import { path, queryString } from "../core/api.js";
import { clipped } from "../core/format.js";
import { useEvent, usePages } from "../core/hooks.js";
import { html } from "../core/html.js";
import { go } from "../core/router.js";
import { Form } from "../parts/controls.js";
import { Icon } from "../parts/icons.js";
import { Paged } from "../parts/states.js";
import { Account } from "./account.js";

const SECTIONS = [
  ["", "Ask", "ask"],
  ["briefs", "Briefs", "brief"],
  ["review", "Review", "review"],
  ["watches", "Watches", "watch"],
  ["documents", "Documents", "folder"],
];

export const Brand = () => html`<a class="brand" href="#/"><img src="desk/icon.svg" alt="" />News Agent</a>`;

export function Sidebar({ route, onLeave }) {
  const threads = usePages("v1/threads", { limit: 30 });
  useEvent("threads-changed", threads.reload);
  const [section, id] = route.parts;
  const current = (is) => (is ? "page" : undefined);
  const link = ([name, label, icon]) =>
    html`<a href="#/${name}" aria-current=${current(name === section)} onClick=${onLeave}><${Icon} name=${icon} />${label}</a>`;
  return html`<nav class="sidebar" aria-label="Desk">
    <${Form} class="search" role="search" onSubmit=${({ q }) => go(`#/search${queryString({ q: q.trim() })}`)}>
      <${Icon} name="search" />
      <input type="search" name="q" dir="auto" aria-label="Search your work" placeholder="Search your work" />
    <//>
    <div class="sections">${SECTIONS.map(link)}</div>
    <div class="threads">
      <p class="label">Conversations</p>
      <${Paged} from=${threads} empty=${html`<small>What you ask is kept here.</small>`}>${(items) => html`
        <ul>${items.map((thread) => html`<li key=${thread.id}>
          <a href=${path`#/ask/${thread.id}`} dir="auto" onClick=${onLeave}
            aria-current=${current(section === "ask" && id === thread.id)}>${clipped(thread.title, 120)}</a>
        </li>`)}</ul>`}
      <//>
    </div>
    <div class="sections foot">${link(["admin", "Admin", "gauge"])}<${Account} /></div>
  </nav>`;
}
