// The empty desk: a first question.
import { useProfile } from "../core/hooks.js";
import { html, useState } from "../core/html.js";
import { go, useTitle } from "../core/router.js";
import { Composer } from "../parts/composer.js";
import { Icon } from "../parts/icons.js";
import { NoModel } from "../parts/no-model.js";
import { NO_OPTIONS } from "../parts/options.js";
import { conversationOf, startRun } from "../runs/runs.js";
import { Suggestions } from "./turn.js";

const TASKS = [
  ["#/briefs", "brief", "Write a brief", "A researched document that you can correct and sign."],
  ["#/review", "review", "Check a draft", "Paste your text, and see what the news supports."],
  ["#/watches/new", "watch", "Watch a story", "Hear only what has changed, on your schedule."],
];

export function Home({ documents }) {
  useTitle("");
  const [options, setOptions] = useState({ ...NO_OPTIONS, documents });
  const ask = async (query) => go(conversationOf(await startRun({ query }, options)));
  return html`<div class="page home">
    <header>
      <h1>What do you want to know?</h1>
      <p class="lead">Answers from the news, with the evidence for every sentence.</p>
    </header>
    <${Composer} name="home" kind="chat" label="Your question" placeholder="Ask about the news"
      options=${options} onOptions=${setOptions} onSend=${ask} />
    <${Suggestions} label="Try one of these" questions=${useProfile().example_questions} onAsk=${ask} />
    <${NoModel}>Answers quote the best passages of each report, and draw no conclusions.<//>
    <div class="tasks">${TASKS.map(([address, icon, title, text]) => html`
      <a href=${address}><${Icon} name=${icon} /><strong>${title}</strong><small>${text}</small></a>`)}
    </div>
  </div>`;
}
