// The steps of a run: open while it researches, and folded away once it writes.
import { capitalised } from "../core/format.js";
import { useLoad } from "../core/hooks.js";
import { html, useState } from "../core/html.js";
import { Icon } from "../parts/icons.js";
import { Loaded } from "../parts/states.js";
import { storedEvents } from "./follow.js";

const NAMES = {
  summarize_chat_node: "Conversation",
  data_fetch_decision_node: "Decision",
  keyword_extraction_node: "Keywords",
  tools_node: "Search",
  tool_output_summarize_node: "Evidence",
  suggest_node: "Suggestions",
  steer_node: "Steering",
};

// The last node event is the whole answer, which is shown already.
const isStep = (step) => step.node_name !== "llm_node";
const nameOf = ({ node_name: node }) => NAMES[node] ?? capitalised(node.replace(/_node$/, "").replaceAll("_", " "));
const readable = (output) =>
  output
    .replace(/^get_latest_news\("(.*)"(.*?)\):/gm, "Searched for “$1”$2:")
    .replace(/^scrape_website\((?:https?:\/\/)?(\S+)\):/gm, "Read $1:")
    .replace(/^Keywords: /, "");

const List = ({ steps }) =>
  html`<ol>${steps.filter(isStep).map((step) => html`
    <li key=${step.seq}><b>${nameOf(step)}</b><span dir="auto">${readable(step.node_output)}</span></li>`)}
  </ol>`;

function StoredList({ run }) {
  const steps = useLoad(() => storedEvents(run.id, "node"), [run.id]);
  return html`<${Loaded} from=${steps}>${(found) => html`<${List} steps=${found} />`}<//>`;
}

export function LiveSteps({ run, progress }) {
  const { steps, text, isReconnecting } = progress;
  let doing = text ? "Writing and checking" : steps.length ? "Researching" : "Starting";
  if (run.edited) doing = "Checking the changes";
  if (isReconnecting) doing = "The connection was lost. Rejoining";
  return html`<details class="steps live" open=${!text && !progress.plan}>
    <summary><i class="spinner" /><span role="status">${doing}…</span></summary>
    <${List} steps=${steps} />
  </details>`;
}

export function PastSteps({ run }) {
  const [isOpen, setOpen] = useState(false);
  return html`<details class="steps" onToggle=${(event) => setOpen(event.currentTarget.open)}>
    <summary><${Icon} name="right" />How this was made</summary>
    ${isOpen && html`<${StoredList} run=${run} />`}
  </details>`;
}
