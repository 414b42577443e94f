// A text with its verdicts, its evidence and its sources.
import { html, useMemo } from "../core/html.js";
import { bodyOf } from "../runs/runs.js";
import { Evidence } from "./evidence.js";
import { Prose } from "./prose.js";
import { useChosen } from "./selection.js";
import { Sources } from "./sources.js";
import { Tally } from "./tally.js";

const NONE = [];

/** Text that is still being written, or was never finished. */
export function Draft({ id, text, claims = NONE, sources = NONE, top }) {
  const chosen = useChosen(id);
  const claim = claims.find((one) => one.id === chosen);
  return html`<div class="answer">
    <div class="prose">
      <${Prose} answerId=${id} text=${text} claims=${claims} sources=${sources} chosen=${chosen} top=${top} />
    </div>
    ${claim && html`<${Evidence} claim=${claim} claims=${claims} sources=${sources} />`}
  </div>`;
}

/**
 * A finished answer, whose highest heading has the level `top`.
 *
 * `toolsFor(claim)` adds to its evidence, and `actionFor(source)` to its list of sources.
 * `layOut(draw)` replaces its text, where `draw(markdown, how)` draws a part of it.
 */
export function Answer({ runId, id = runId, answer, top, title, showsSources, changeOf, toolsFor, actionFor, layOut }) {
  const { claims, sources } = answer;
  const chosen = useChosen(id);
  const claim = claims.find((one) => one.id === chosen);
  const body = useMemo(() => bodyOf(answer), [answer]);
  const draw = (text, how) =>
    html`<${Prose} answerId=${id} text=${text} claims=${claims} sources=${sources}
      chosen=${chosen} top=${top} changeOf=${changeOf} ...${how} />`;
  return html`<div class="answer">
    <${Tally} claims=${claims} changeOf=${changeOf} />
    <div class="prose" lang=${answer.language}>${title}${layOut ? layOut(draw) : draw(body, { hasOffsets: true })}</div>
    <${Sources} sources=${sources} isOpen=${showsSources} actionFor=${actionFor} />
    ${claim && html`<${Evidence} runId=${runId} claim=${claim} claims=${claims} sources=${sources}>${toolsFor?.(claim)}<//>`}
  </div>`;
}
