// Who published a source, when, and how far it can be trusted.
import { counted, day, isWebAddress } from "../core/format.js";
import { html } from "../core/html.js";
import { Icon } from "../parts/icons.js";
import { OUTWARD } from "../text/markdown.js";

const CREDIBILITY = { high: "High credibility", medium: "Medium credibility", unverified: "Unverified publisher" };
const READ = { partial: "Read in part", snippet: "Only a snippet was read" };

export function SourceLink({ source, children = source.title || source.publisher }) {
  return isWebAddress(source.url)
    ? html`<a dir="auto" href=${source.url} ...${OUTWARD}>${children}</a>`
    : html`<span dir="auto">${children}</span>`;
}

export function Source({ source, page, children }) {
  const details = source.document_id
    ? ["Uploaded document", page && `Page ${page}`]
    : [
        source.publisher,
        source.published ? day(source.published) : "Undated",
        CREDIBILITY[source.credibility] ?? source.credibility,
        READ[source.read],
      ];
  return html`<div class="source">
    <span class="source-number">${source.id}</span>
    <div>
      <${SourceLink} source=${source} />
      <small>${details.filter(Boolean).map((detail, at) => html`${at > 0 && " · "}<bdi>${detail}</bdi>`)}</small>
      ${source.unread_because && html`<small>${source.unread_because}</small>`}
    </div>
    ${children}
  </div>`;
}

export function Sources({ sources, isOpen, actionFor }) {
  if (!sources.length) return null;
  return html`<details class="sources" open=${isOpen}>
    <summary><${Icon} name="right" />${counted(sources.length, "source")}</summary>
    <ul>${sources.map((source) => html`
      <li key=${source.id}><${Source} source=${source}>${actionFor?.(source)}<//></li>`)}
    </ul>
  </details>`;
}
