// How to research: depth, period, sites, language and attached documents.
import { counted, eventDate } from "../core/format.js";
import { html } from "../core/html.js";
import { choices, Field } from "./controls.js";
import { FormButton } from "./dialog.js";
import { DocumentTicks } from "./uploads.js";

export const NO_OPTIONS = {
  depth: "auto",
  days: null,
  include_domains: [],
  exclude_domains: [],
  language: null,
  documents: [],
};

const DEPTHS = { auto: "Auto depth", basic: "Quick", advanced: "Thorough" };
const PERIODS = [["", "Any period"], [1, "Past day"], [7, "Past week"], [30, "Past month"], [365, "Past year"]];

const sitesIn = (text) => text.split(/[\s,;]+/).filter(Boolean);

function summary({ include_domains: only, exclude_domains: never, language, as_of }) {
  const sites = (list) => (list.length === 1 ? list[0] : counted(list.length, "site"));
  const parts = [
    only.length && `Only ${sites(only)}`,
    never.length && `Not ${sites(never)}`,
    language,
    as_of && `As of ${eventDate(as_of)}`,
  ];
  return parts.filter(Boolean).join(" · ");
}

/** `kind` is that of the run: a check has no depth or language, and a watch no `as_of`. */
export function Options({ kind, options, onChange }) {
  const set = (changes) => onChange({ ...options, ...changes });
  const { depth, days, documents } = options;
  const isUsual = PERIODS.some(([value]) => value === (days ?? ""));
  const periods = isUsual ? PERIODS : [...PERIODS, [days, `Past ${counted(days, "day")}`]];
  const title = kind === "check" ? "Sites and date" : "Sites and language";
  const look = (isSet) => (isSet ? "chip set" : "chip");
  const apply = (fields) =>
    set({
      include_domains: sitesIn(fields.only),
      exclude_domains: sitesIn(fields.never),
      language: fields.language?.trim() || null,
      as_of: fields.as_of || undefined,
    });
  return html`<div class="options" role="group" aria-label="Research options">
    ${kind !== "check" && html`<select class=${look(depth !== "auto")} aria-label="Depth" value=${depth}
      onChange=${(event) => set({ depth: event.target.value })}>${choices(DEPTHS)}</select>`}
    <select class=${look(days)} aria-label="Period" value=${days ?? ""}
      onChange=${(event) => set({ days: Number(event.target.value) || null })}>${choices(periods)}</select>
    <${FormButton} look=${look(summary(options))} icon="sliders" text=${summary(options) || title}
      title=${title} action="Apply" onSubmit=${apply}>
      <${Field} label="Only these sites" name="only" defaultValue=${options.include_domains.join(", ")}
        hint="Domains such as example.com, or endings such as .gov, with commas between them." />
      <${Field} label="Never these sites" name="never" defaultValue=${options.exclude_domains.join(", ")} />
      ${kind !== "check" && html`<${Field} label="Language of the answer" name="language" maxlength="40"
        defaultValue=${options.language ?? ""} placeholder="That of the question" />`}
      ${kind !== "watch" && html`<${Field} label="As of" name="as_of" type="date" defaultValue=${options.as_of ?? ""}
        hint="Treat this day as today. Nothing published later is used." />`}
    <//>
    <${FormButton} look=${look(documents.length)} icon="attach" title="Attach documents" action="Attach"
      text=${documents.length ? counted(documents.length, "document") : "Attach"}
      onSubmit=${(_, form) => set({ documents: new FormData(form).getAll("documents") })}>
      <${DocumentTicks} chosen=${documents} />
    <//>
  </div>`;
}
