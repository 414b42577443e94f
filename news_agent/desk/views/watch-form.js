// What a watch follows, how often, and where its reports go.
import { getAll } from "../core/api.js";
import { useLoad } from "../core/hooks.js";
import { html, useState } from "../core/html.js";
import { choices, Field, Form, Submit, Tick } from "../parts/controls.js";
import { NO_OPTIONS, Options } from "../parts/options.js";
import { Loaded } from "../parts/states.js";
import { timezone } from "../runs/runs.js";

export const SCHEDULES = {
  "0 7 * * *": "Every morning at 7",
  "0 7 * * 1-5": "Weekday mornings at 7",
  "1h": "Every hour",
  "6h": "Every six hours",
  "1w": "Once a week",
};

const BLANK = { ...NO_OPTIONS, query: "", topics: [], channels: [], every: "0 7 * * *", timezone };

export function WatchForm({ watch = BLANK, action, onSubmit }) {
  const [isDigest, setDigest] = useState(watch.topics.length > 0);
  const [schedule, setSchedule] = useState(watch.every in SCHEDULES ? watch.every : "");
  const [options, setOptions] = useState(Object.fromEntries(Object.keys(NO_OPTIONS).map((name) => [name, watch[name]])));
  const channels = useLoad(() => getAll("v1/channels"), []);
  const ownName = watch.topics.length && watch.query !== watch.topics.join(", ") ? watch.query : "";
  const submit = (fields, form) =>
    onSubmit({
      ...options,
      query: fields.query.trim() || undefined,
      topics: isDigest ? fields.topics.split("\n").map((topic) => topic.trim()).filter(Boolean) : [],
      every: schedule || fields.every,
      timezone: watch.timezone,
      instructions: fields.instructions.trim() || null,
      channels: channels.data ? new FormData(form).getAll("channels") : watch.channels,
    });
  return html`<${Form} onSubmit=${submit}>
    <fieldset class="pair">
      <legend class="unseen">Kind of watch</legend>
      <${Tick} type="radio" name="kind" checked=${!isDigest} onChange=${() => setDigest(false)} hint="What is new, updated or contradicted.">One story<//>
      <${Tick} type="radio" name="kind" checked=${isDigest} onChange=${() => setDigest(true)} hint="One report on up to ten topics.">A digest<//>
    </fieldset>
    ${isDigest
      ? html`
        <${Field} key="topics" as="textarea" label="Topics" name="topics" required rows="4" hint="One on each line." defaultValue=${watch.topics.join("\n")} />
        <${Field} key="name" label="Name (optional)" name="query" defaultValue=${ownName} />`
      : html`<${Field} key="story" label="Story to follow" name="query" required defaultValue=${watch.query} />`}
    <div class="pair">
      <${Field} as="select" label="Check" value=${schedule} hint="In the time zone ${watch.timezone}."
        onChange=${(event) => setSchedule(event.target.value)}>${choices({ ...SCHEDULES, "": "On another schedule" })}<//>
      ${!schedule && html`<${Field} label="Schedule" name="every" required defaultValue=${watch.every} hint="An interval such as 30m or 2d, or a cron line." />`}
    </div>
    <${Field} as="textarea" label="Instructions (optional)" name="instructions" rows="2"
      defaultValue=${watch.instructions ?? ""} hint="A subject to leave out, or a tone to keep." />
    <${Options} kind="watch" options=${options} onChange=${setOptions} />
    <${Loaded} from=${channels}>${(offered) => offered.length > 0 && html`<fieldset class="form">
      <legend>Send each report to</legend>
      ${offered.map(({ name, description }) => html`
        <${Tick} name="channels" value=${name} defaultChecked=${watch.channels.includes(name)} hint=${description}>${name}<//>`)}
    </fieldset>`}<//>
    <div class="row"><${Submit}>${action}<//></div>
  <//>`;
}
