// The operator's view, behind the admin token.
import { get } from "../core/api.js";
import { moment, number } from "../core/format.js";
import { useKept, useLoad } from "../core/hooks.js";
import { html, useState } from "../core/html.js";
import { Button, choices, Field, Form, Submit } from "../parts/controls.js";
import { Badge, Heading, Loaded, Notice } from "../parts/states.js";

const PERIODS = { 1: "Today", 7: "Past 7 days", 30: "Past 30 days" };
const STATES = {
  up: ["good", "check", "Up"],
  closed: ["good", "check", "Up"],
  connecting: ["doubt", "question", "Connecting"],
  half_open: ["doubt", "question", "Recovering"],
};

const statusWith = (token, query) => get("admin/status", query, { as: { key: token } });

function State({ state }) {
  const [tone, icon, label] = STATES[state] ?? ["bad", "cross", "Down"];
  return html`<${Badge} tone=${tone} icon=${icon}>${label}<//>`;
}

/** `columns` maps each heading to a function of a row. */
function Table({ title, rows, columns, empty, hasFigures }) {
  return html`<section>
    <h2>${title}</h2>
    ${rows.length === 0
      ? html`<p class="quiet">${empty}</p>`
      : html`<div class="scrolls" tabindex="0"><table class=${hasFigures ? "data figures" : "data"}>
          <thead><tr>${Object.keys(columns).map((name) => html`<th scope="col">${name}</th>`)}</tr></thead>
          <tbody>${rows.map((row) => html`<tr>${Object.values(columns).map((cell) => html`<td>${cell(row)}</td>`)}</tr>`)}</tbody>
        </table></div>`}
  </section>`;
}

function Spending({ by, rows }) {
  const columns = {
    Name: (row) => html`<bdi>${row.name}</bdi>`,
    Calls: (row) => number(row.calls),
    "Tokens in": (row) => number(row.input_tokens),
    "Tokens out": (row) => number(row.output_tokens),
    Total: (row) => number(row.total_tokens),
    ...(rows.some((row) => row.cost !== null) && { Cost: (row) => row.cost?.toFixed(4) ?? "–" }),
  };
  return html`<${Table} title="Usage by ${by}" rows=${rows} columns=${columns} hasFigures empty="No tokens were spent in this period." />`;
}

function Status({ status }) {
  const { queue, usage } = status;
  const parts = [
    { kind: "Database", name: "Store", state: status.database },
    ...Object.entries(status.breakers).map(([name, state]) => ({ kind: "Model", name, state })),
    ...status.mcp_servers.map((one) => ({ ...one, kind: "MCP server", note: one.error ?? one.tools.join(", ") })),
    ...status.providers.map((one) => ({
      ...one,
      kind: "Search provider",
      note: one.state === "up" ? `Last answered ${moment(one.last_ok_at)}` : one.last_error,
    })),
  ];
  const health = {
    Part: (row) => html`${row.name}<small>${row.kind}</small>`,
    State: (row) => html`<${State} state=${row.state} />`,
    Note: (row) => row.note,
  };
  if (!usage) {
    return html`
      <${Notice} tone="error" title="The database is away">Usage and runs cannot be shown.<//>
      <${Table} title="Health" rows=${parts} columns=${health} />`;
  }
  const figures = {
    Running: queue.running,
    Queued: queue.queued,
    "Awaiting approval": queue.waiting,
    Tokens: usage.by_model.reduce((sum, row) => sum + row.total_tokens, 0),
  };
  const failures = {
    When: (run) => html`${moment(run.finished_at)}<small>${run.id}</small>`,
    User: (run) => html`<bdi>${run.user_id}</bdi><small>${run.kind}</small>`,
    Error: (run) => html`${run.error.message}<small>${run.error.code}</small>`,
  };
  return html`
    <dl class="figure-cards">${Object.entries(figures).map(([name, value]) => html`
      <div class="card"><dt>${name}</dt><dd>${number(value)}</dd></div>`)}
    </dl>
    <${Table} title="Health" rows=${parts} columns=${health} />
    <${Spending} by="user" rows=${usage.by_user} />
    <${Spending} by="step" rows=${usage.by_step} />
    <${Spending} by="model" rows=${usage.by_model} />
    <${Table} title="Failed runs" rows=${status.failed_runs} columns=${failures} empty="No run has failed." />`;
}

function Unlocked({ token, onLock }) {
  const [days, setDays] = useState("1");
  const status = useLoad(() => statusWith(token, { days }), [token, days]);
  return html`
    <${Heading} title="Admin" lead="Health is as the replica that answered sees it.">
      <select aria-label="Period" value=${days} onChange=${(event) => setDays(event.target.value)}>${choices(PERIODS)}</select>
      <${Button} onClick=${status.reload}>Refresh<//>
      <${Button} onClick=${onLock}>Lock<//>
    <//>
    <${Loaded} from=${status}>${(data) => html`<${Status} status=${data} />`}<//>`;
}

export function Admin() {
  const [token, setToken] = useKept("admin-token", "");
  async function unlock(fields) {
    await statusWith(fields.token.trim()).catch((error) => {
      throw error.status === 401 ? new Error("That token was not accepted.") : error;
    });
    setToken(fields.token.trim());
  }
  if (token) return html`<div class="page wide"><${Unlocked} token=${token} onLock=${() => setToken(null)} /></div>`;
  return html`<div class="page">
    <${Heading} title="Admin" lead="Usage, health and failed runs, for whoever runs this service." />
    <${Form} class="form card" onSubmit=${unlock}>
      <${Field} label="Admin token" name="token" type="password" required autocomplete="off"
        hint="The value of NEWS_AGENT_ADMIN_TOKEN. It is kept until this tab closes." />
      <div class="row"><${Submit}>Unlock<//></div>
    <//>
  </div>`;
}
