// Start runs, and say what one is.
import { path, postOnce } from "../core/api.js";
import { clipped } from "../core/format.js";
import { firstCodePoints } from "../text/spans.js";
import { NO_OPTIONS } from "../parts/options.js";

const KINDS = { chat: "Answer", brief: "Brief", check: "Fact check", watch: "Watch report", digest: "Digest" };

export const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;

export const isLive = (run) => run.status === "queued" || run.status === "running";
export const kindOf = (run) => KINDS[run.kind] ?? "Document";
export const titleOf = (run) => run.answer?.title || clipped(run.query, 140);
export const bodyOf = (answer) => firstCodePoints(answer.text, answer.body_end);
export const pageOf = (run) => path`#/read/${run.id}`;
export const conversationOf = (run) => path`#/ask/${run.thread_id}`;

export const announceThreads = () => dispatchEvent(new Event("threads-changed"));

/** Start a run. Its metadata holds the options, so that a conversation has them on any device. */
export async function startRun(fields, options) {
  const { documents, ...desk } = options;
  const body = { ...fields, ...options, timezone, metadata: { desk }, reply: "background" };
  const run = await postOnce("v1/runs", body);
  announceThreads();
  return run;
}

export const optionsOf = (run) => ({ ...NO_OPTIONS, ...run.metadata.desk, documents: run.documents });
