// A view's heading, and what it shows while it loads, when it is empty and when it fails.
import { classes, html } from "../core/html.js";
import { useTitle } from "../core/router.js";
import { Button } from "./controls.js";
import { Icon } from "./icons.js";

export function Heading({ title, lead, children }) {
  useTitle(title);
  return html`<header class="heading">
    <div><h1 dir="auto">${title}</h1>${lead && html`<p class="lead">${lead}</p>`}</div>
    ${children && html`<div class="row">${children}</div>`}
  </header>`;
}

export const Notice = ({ tone = "info", title, action, children }) =>
  html`<div class=${classes("notice", tone)} role=${tone === "error" ? "alert" : undefined}>
    <${Icon} name=${{ info: "info", good: "review" }[tone] ?? "warning"} />
    <div class="notice-text">${title && html`<strong>${title}</strong>`}${children}</div>
    ${action}
  </div>`;

export const Empty = ({ title, children }) =>
  html`<div class="empty"><strong>${title}</strong><p>${children}</p></div>`;

export const Loading = () =>
  html`<div class="loading" role="status"><span class="unseen">Loading</span><i /><i /><i /></div>`;

export const Badge = ({ tone, icon, children }) =>
  html`<span class=${classes("badge", tone)}>${icon && html`<${Icon} name=${icon} />`}${children}</span>`;

/** Draw what `useLoad` gave. `children` is a function of the data. */
export function Loaded({ from, children }) {
  if (from.error) {
    const again = html`<${Button} onClick=${from.reload}>Try again<//>`;
    const title = from.error.status === 404 ? "Not found" : "This could not be loaded";
    return html`<${Notice} tone="error" title=${title} action=${again}>${from.error.message}<//>`;
  }
  return from.data === undefined ? html`<${Loading} />` : children(from.data);
}

/** Draw what `usePages` gave. `children` is a function of the items so far. */
export const Paged = ({ from, empty, children }) =>
  html`<${Loaded} from=${from}>${({ items, next }) => html`
    ${items.length ? children(items) : empty}
    ${next && html`<${Button} look="bare more" onClick=${from.more}>Show more<//>`}`}
  <//>`;
