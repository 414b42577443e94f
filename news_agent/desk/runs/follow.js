// Follow a run's events, and rejoin it whenever the stream is cut.
import { get, path, send } from "../core/api.js";
import { useEffect, useState } from "../core/html.js";
import { isLive } from "./runs.js";

// Three of the service's keep-alives. A connection can die without ever closing.
const SILENCE_MS = 45_000;
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 8000;

const NO_PROGRESS = { steps: [], sources: [], text: "", claims: [], warnings: [], plan: null };

/** Give the events of one connection, in batches as they arrive. */
export async function* eventsOf(runId, query, signal) {
  const silence = new AbortController();
  const startTimer = () => setTimeout(() => silence.abort(), SILENCE_MS);
  let timer = startTimer();
  try {
    const either = AbortSignal.any([silence.signal, ...(signal ? [signal] : [])]);
    const reply = await send("GET", path`v1/runs/${runId}/events`, { query, signal: either });
    const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      clearTimeout(timer);
      timer = startTimer();
      const lines = (unfinished + chunk.value).split("\n");
      unfinished = lines.pop();
      yield lines.filter((line) => line.trim()).map((line) => JSON.parse(line));
    }
  } finally {
    clearTimeout(timer);
  }
}

/** Fetch the events of one type from a run that has ended. */
export async function storedEvents(runId, type) {
  const found = [];
  for await (const events of eventsOf(runId, { events: type })) found.push(...events);
  return found.filter((event) => event.type === type);
}

function advance(progress, event) {
  const plus = (list, item) => ({ ...progress, [list]: [...progress[list], item] });
  switch (event.type) {
    case "node": return plus("steps", event);
    case "source": return plus("sources", event.source);
    case "claim": return plus("claims", event.claim);
    case "warning": return plus("warnings", event);
    case "token": return { ...progress, text: progress.text + event.text };
    case "reset": return { ...progress, text: "", claims: [] };
    case "plan": return { ...progress, plan: event.questions };
    default: return progress;
  }
}

/** Resolve with the run once it has ended or waits. */
async function follow(runId, show, signal) {
  let progress = NO_PROGRESS;
  let after = 0;
  let pause = FIRST_PAUSE_MS;
  while (!signal.aborted) {
    try {
      for await (const events of eventsOf(runId, { after }, signal)) {
        progress = events.reduce(advance, progress);
        after = events.findLast((event) => event.seq)?.seq ?? after;
        pause = FIRST_PAUSE_MS;
        show(progress);
        if (events.at(-1)?.type !== "done") continue;
        const run = await get(path`v1/runs/${runId}`);
        if (!isLive(run)) return run;
      }
    } catch (error) {
      if (error.isPassing === false) return show({ ...progress, error });
    }
    show({ ...progress, isReconnecting: true });
    await new Promise((resume) => setTimeout(resume, pause));
    pause = Math.min(2 * pause, LONGEST_PAUSE_MS);
  }
}

/** Give what a live run has sent so far, and call `onChange` with the run when it stops. */
export function useProgress(run, onChange) {
  const [progress, setProgress] = useState(NO_PROGRESS);
  useEffect(() => {
    if (!isLive(run)) return;
    const leaving = new AbortController();
    let frame;
    function show(latest) {
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(() => leaving.signal.aborted || setProgress(latest));
    }
    follow(run.id, show, leaving.signal).then((now) => now && !leaving.signal.aborted && onChange(now));
    return () => leaving.abort();
  }, [run.id, isLive(run)]);
  return progress;
}
