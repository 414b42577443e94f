// Upload the user's own documents, and choose among them.
import { getAll, post } from "../core/api.js";
import { counted, day, number } from "../core/format.js";
import { useLoad } from "../core/hooks.js";
import { html, useRef, useState } from "../core/html.js";
import { Button, Tick } from "./controls.js";
import { Loaded, Notice } from "./states.js";

export function describeUpload({ format, pages, characters, pages_without_text: unread, created_at }) {
  const size = pages ? counted(pages, "page") : `${number(characters)} characters`;
  const skipped = unread.length && `${counted(unread.length, "page")} with no text to read`;
  return [format.toUpperCase(), size, skipped, day(created_at)].filter(Boolean).join(" · ");
}

export function Upload({ look, onUploaded }) {
  const input = useRef();
  const [current, setCurrent] = useState(null);
  const [failures, setFailures] = useState([]);
  async function upload({ currentTarget }) {
    const files = [...currentTarget.files];
    currentTarget.value = "";
    setFailures([]);
    for (const file of files) {
      setCurrent(file.name);
      const form = new FormData();
      form.set("file", file);
      await post("v1/documents", form).then(onUploaded, ({ message }) =>
        setFailures((before) => [...before, { name: file.name, message }]),
      );
    }
    setCurrent(null);
  }
  return html`<div class="upload">
    <input ref=${input} type="file" hidden multiple accept=".txt,.md,.html,.htm,.pdf,.docx" onChange=${upload} />
    <div class="row">
      <${Button} look=${look} icon="plus" disabled=${current !== null} onClick=${() => input.current.click()}>Upload a file<//>
      <small role="status">${current ? `Reading ${current}…` : "Text, Markdown, HTML, PDF or Word"}</small>
    </div>
    ${failures.map(({ name, message }) => html`<${Notice} tone="error" title=${name}>${message}<//>`)}
  </div>`;
}

/** Checkboxes named `documents`. A file that is uploaded here comes ticked. */
export function DocumentTicks({ chosen }) {
  const uploads = useLoad(() => getAll("v1/documents"), []);
  const add = (upload) => uploads.update((others = []) => [{ ...upload, isNew: true }, ...others]);
  return html`
    <p class="quiet">They are cited like articles, and never sent to a search provider.</p>
    <${Loaded} from=${uploads}>${(items) => html`
      ${items.map((one) => html`<${Tick} key=${one.id} name="documents" value=${one.id}
        defaultChecked=${one.isNew || chosen.includes(one.id)} hint=${describeUpload(one)}>${one.title}<//>`)}
      <${Upload} onUploaded=${add} />`}
    <//>`;
}
