// The panel that shows why a sentence has its verdict.
import { createPortal } from "preact";
import { get, path } from "../core/api.js";
import { counted, moment } from "../core/format.js";
import { useLoad } from "../core/hooks.js";
import { classes, html, useEffect, useRef, useState } from "../core/html.js";
import { Button } from "../parts/controls.js";
import { Icon } from "../parts/icons.js";
import { plainText } from "../text/markdown.js";
import { describe, standing, STANDINGS, VERDICT_LABELS } from "../text/verdicts.js";
import { closeEvidence, move } from "./selection.js";
import { Source, SourceLink } from "./sources.js";

const CONTEXT_CHARS = 130;

const quotesOf = async (runId) => (runId ? (await get(path`v1/runs/${runId}/quotes`)).items : []);

/** A quote among its nearest words. The rest of them are a click away. */
function Quote({ quote, before, after, against }) {
  const [isWide, setWide] = useState(false);
  const isLong = (text) => text?.length > CONTEXT_CHARS;
  const isCut = !isWide && (isLong(before) || isLong(after));
  if (isCut && isLong(before)) before = `…${before.slice(-CONTEXT_CHARS).replace(/^\S{0,30}\s+/, "")}`;
  if (isCut && isLong(after)) after = `${after.slice(0, CONTEXT_CHARS).replace(/\s+\S{0,30}$/, "")}…`;
  const tight = (text) => text?.toWellFormed().replace(/\n+/g, "\n");
  return html`
    ${against && html`<p class="against"><${Icon} name="cross" />Says otherwise</p>`}
    <blockquote dir="auto" class=${classes(against && "contrary")}>
      ${tight(before)}<mark>${quote}</mark>${tight(after)}
      ${(isCut || isWide) && html`<button type="button" class="widen" onClick=${() => setWide(!isWide)}>${isWide ? "Less" : "More"}</button>`}
    </blockquote>`;
}

function Quotes({ source, quotes, sources }) {
  const alike = sources.filter((other) => other.story === source.story && other.url && other !== source);
  const copies = [...new Map([...source.copies, ...alike].map(({ url, publisher }) => [url, { url, publisher }])).values()];
  return html`<li class="quotes">
    <${Source} source=${source} page=${quotes[0]?.page} />
    ${quotes.map((one) => html`<${Quote} key=${one.quote} ...${one} />`)}
    ${!quotes.length && html`<p class="quiet">Cited, but the check found no passage here for this sentence.</p>`}
    ${copies.length > 0 && html`<small>The same report also ran in ${copies.map((copy, at) => html`
      ${at > 0 && ", "}<${SourceLink} source=${copy} />`)}. Copies count as one source.</small>`}
  </li>`;
}

function Ruling({ review }) {
  return html`<div class="ruling">
    <small>Ruled by ${review.user ?? "a former user"}, ${moment(review.at)}</small>
    ${review.note && html`<p dir="auto">${review.note}</p>`}
    <small>The check’s own verdict was “${VERDICT_LABELS[review.was] ?? review.was}”.</small>
  </div>`;
}

/** `runId` is given once the run has ended. `children` are what may be done with the claim. */
export function Evidence({ runId, claim, claims, sources, children }) {
  const contexts = useLoad(() => quotesOf(runId), [runId]);
  const panel = useRef();
  useEffect(() => {
    panel.current.scrollTop = 0;
    document.querySelector(".sentence.chosen")?.scrollIntoView({ block: "nearest" });
  }, [claim.id]);

  const inContext = (one) => ({
    ...contexts.data?.find((q) => q.claim === claim.id && q.source === one.source && q.quote === one.quote),
    ...one,
  });
  const evidence = [...claim.evidence, ...(claim.correction?.evidence ?? [])].filter(
    (one, at, all) => at === all.findIndex((other) => other.source === one.source && other.quote === one.quote),
  );
  const shown = [...new Set([...evidence.map((one) => one.source), ...claim.sources])]
    .map((id) => sources.find((source) => source.id === id))
    .filter(Boolean);
  const kind = standing(claim);
  const step = (by) => () => move(".mark", by);

  return createPortal(
    html`<aside class="evidence" aria-label="Evidence" tabindex="-1" ref=${panel}>
      <header>
        <h2>Sentence ${claims.indexOf(claim) + 1} of ${claims.length}</h2>
        <${Button} look="bare" icon="up" label="Previous sentence (K)" onClick=${step(-1)} />
        <${Button} look="bare" icon="down" label="Next sentence (J)" onClick=${step(1)} />
        <${Button} look="bare" icon="cross" label="Close the evidence" onClick=${closeEvidence} />
      </header>
      <div class="finding" aria-live="polite">
        <p class="verdict ${kind}"><${Icon} name=${STANDINGS[kind].icon} />${describe(claim)}</p>
        <p class="claim" dir="auto">${plainText(claim.text)}</p>
        ${claim.review && html`<${Ruling} review=${claim.review} />`}
        <p class="reason" dir="auto">${kind === "analysis" && `${STANDINGS.analysis.meaning} `}${claim.reason || STANDINGS[kind].meaning}</p>
        ${claim.earlier_verdict && html`<small>Before this check: ${VERDICT_LABELS[claim.earlier_verdict]}.</small>`}
        ${claim.independent_sources > 0 && html`<small>${counted(claim.independent_sources, "independent source")}</small>`}
      </div>
      ${claim.correction && html`<div class="correction">
        <small>The sources support this instead</small>
        <p dir="auto">${plainText(claim.correction.text)}</p>
      </div>`}
      ${children}
      <ul>${shown.map((source) => html`<${Quotes} key=${source.id} source=${source} sources=${sources}
        quotes=${evidence.filter((one) => one.source === source.id).map(inContext)} />`)}
      </ul>
      ${!shown.length && html`<p class="quiet">No source speaks to this sentence.</p>`}
      ${contexts.error && html`<small>The text around the quotes could not be loaded. ${contexts.error.message}</small>`}
    </aside>`,
    document.getElementById("beside"),
  );
}
