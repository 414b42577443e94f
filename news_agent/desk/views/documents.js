// The user's own files, and the text that was read from each.
import { erase, get, path } from "../core/api.js";
import { useLoad, usePages } from "../core/hooks.js";
import { html } from "../core/html.js";
import { go } from "../core/router.js";
import { FormButton } from "../parts/dialog.js";
import { Empty, Heading, Loaded, Paged } from "../parts/states.js";
import { describeUpload, Upload } from "../parts/uploads.js";

function Document({ documentId }) {
  const address = path`v1/documents/${documentId}`;
  const loaded = useLoad(() => get(address), [address]);
  async function remove() {
    await erase(address);
    go("#/documents");
  }
  return html`<${Loaded} from=${loaded}>${(upload) => html`<div class="page">
    <${Heading} title=${upload.title} lead=${describeUpload(upload)}>
      <a class="button primary" href=${path`#/?document=${documentId}`}>Ask about it</a>
      <${FormButton} icon="trash" text="Delete" title="Delete this document?" action="Delete" isDestructive onSubmit=${remove}>
        <p>Work that is using it stops. Answers keep the quotes that they have.</p>
      <//>
    <//>
    <div class="prose as-read" dir="auto">${upload.text}</div>
  </div>`}<//>`;
}

function List() {
  const uploads = usePages("v1/documents");
  const empty = html`<${Empty} title="No documents yet">Upload a report or your notes, and attach them to any question.<//>`;
  return html`<div class="page">
    <${Heading} title="Documents" lead="Your own files, to cite beside the news. Nobody else can open them." />
    <${Upload} look="primary" onUploaded=${uploads.reload} />
    <${Paged} from=${uploads} empty=${empty}>${(items) => html`<ul class="entries">${items.map((upload) => html`
      <li key=${upload.id}><a class="entry" href=${path`#/documents/${upload.id}`}>
        <span class="entry-text"><strong dir="auto">${upload.title}</strong><small>${describeUpload(upload)}</small></span>
      </a></li>`)}
    </ul>`}<//>
  </div>`;
}

export const Documents = ({ documentId }) =>
  documentId ? html`<${Document} documentId=${documentId} />` : html`<${List} />`;
