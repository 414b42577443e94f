import { download } from "../core/api.js";
import { html } from "../core/html.js";
import { Button } from "../parts/controls.js";
import { showExportWarnings } from "../review/export.js";

// A path may start with the public address, and the user's key goes only where the desk came from.
const relative = (path) => path.slice(path.search(/v1\/(runs|threads|watches)\//));

/** The files that an answer hands over. */
export const Files = ({ files }) =>
  files?.length > 0 && html`<div class="row">${files.map((file) => html`
    <${Button} icon="download" onClick=${async () => showExportWarnings(await download("GET", relative(file.path)))}>
      ${file.name}
    <//>`)}
  </div>`;
