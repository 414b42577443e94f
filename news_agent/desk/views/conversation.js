// A thread: its turns, and the box for the next question.
import { ApiError, erase, getAll, path, post } from "../core/api.js";
import { clipped } from "../core/format.js";
import { useLoad } from "../core/hooks.js";
import { html, useLayoutEffect, useMemo, useState } from "../core/html.js";
import { currentRoute, go, useTitle } from "../core/router.js";
import { Composer } from "../parts/composer.js";
import { FormButton } from "../parts/dialog.js";
import { Icon } from "../parts/icons.js";
import { Loaded } from "../parts/states.js";
import { Export } from "../review/export.js";
import { announceThreads, isLive, optionsOf, startRun } from "../runs/runs.js";
import { Suggestions, Turn } from "./turn.js";

async function runsOf(threadId) {
  const runs = await getAll("v1/runs", { thread_id: threadId });
  if (!runs.length) throw new ApiError(404, { detail: "This conversation was deleted, or is someone else’s." });
  return runs.reverse();
}

/** Put each retry, and each version that a person edited, in the place of the run before it. */
function turnsOf(runs) {
  const turns = [];
  for (const run of runs) {
    if (run.edited && !run.answer) continue;
    const at = turns.findIndex(({ id }) => id === (run.edited ? run.revision_of : run.retry_of));
    turns[at < 0 ? turns.length : at] = run;
  }
  return turns;
}

// A long conversation redraws only the turn that changed.
const SteadyTurn = (props) => useMemo(() => html`<${Turn} ...${props} />`, [props.run, props.isLast]);

function Turns({ threadId, runs, onChange }) {
  const turns = turnsOf(runs);
  const last = turns.at(-1);
  const live = turns.find(isLive);
  const [options, setOptions] = useState(() => optionsOf(runs.findLast((run) => run.metadata.desk) ?? last));
  const title = clipped(runs[0].query, 140);
  useTitle(title);
  useLayoutEffect(() => {
    const named = document.getElementById(currentRoute().params.get("in"));
    if (turns.length > 1) (named ?? document.getElementById(last.id)).scrollIntoView();
  }, []);

  async function ask(query) {
    const run = await startRun({ query, thread_id: threadId }, options);
    onChange(run);
    requestAnimationFrame(() => document.getElementById(run.id)?.scrollIntoView());
  }
  async function remove() {
    await erase(path`v1/threads/${threadId}`);
    announceThreads();
    go("#/");
  }
  const stop = async () => onChange(await post(path`v1/runs/${live.id}/cancel`));

  return html`
    <header class="bar">
      <h1 class="bar-title" dir="auto">${title}</h1>
      <a class="button bare small" href="#/"><${Icon} name="plus" />New topic</a>
      <${Export} look="bare small" text="" label="Export the conversation" title="Export the conversation"
        address=${path`v1/threads/${threadId}/export`} />
      <${FormButton} look="bare small" icon="trash" label="Delete the conversation" title="Delete this conversation?"
        action="Delete" isDestructive onSubmit=${remove}>
        <p>This erases its answers and briefs, signed and shared ones too, and any watch that reports in it. It cannot be undone.</p>
      <//>
    </header>
    <div class="page turns">
      ${turns.map((run) => html`<${SteadyTurn} key=${run.id} run=${run} isLast=${run === last} onChange=${onChange} />`)}
      <${Suggestions} label="Ask next" questions=${last.answer?.suggestions ?? []} onAsk=${ask} />
      <span class="unseen" role="status">${last.answer && "The answer is ready."}</span>
    </div>
    <div class="dock">
      <${Composer} name=${threadId} kind="chat" label="Your question" placeholder="Ask a follow-up"
        options=${options} onOptions=${setOptions} onSend=${ask} onStop=${live && stop} />
    </div>`;
}

export function Conversation({ threadId }) {
  const thread = useLoad(() => runsOf(threadId), [threadId]);
  const put = (run) =>
    thread.update((runs) => {
      const at = runs.findIndex(({ id }) => id === run.id);
      return at < 0 ? [...runs, run] : runs.with(at, run);
    });
  return html`<${Loaded} from=${thread}>${(runs) => html`<${Turns} threadId=${threadId} runs=${runs} onChange=${put} />`}<//>`;
}
