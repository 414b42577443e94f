// Download an answer, a conversation or a story as a file.
import { download } from "../core/api.js";
import { html, useState } from "../core/html.js";
import { device } from "../core/storage.js";
import { choices, Field } from "../parts/controls.js";
import { FormButton } from "../parts/dialog.js";
import { toast } from "../parts/toasts.js";

const FORMATS = {
  pdf: "PDF",
  docx: "Word",
  pptx: "PowerPoint",
  xlsx: "Excel",
  html: "Web page",
  md: "Markdown",
  txt: "Plain text",
  csv: "CSV",
  json: "JSON",
  png: "Infographic (PNG)",
  jpg: "Infographic (JPEG)",
};
const AUDIENCES = {
  general: "General: the whole text",
  executive: "Executive: the summary and main findings",
  analyst: "Analyst: with the evidence for each sentence",
};

export function showExportWarnings(warnings) {
  if (warnings.length) toast(warnings.map(({ message }) => message).join(" "), { stays: true });
}

const dataAddressOf = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });

function ExportFields({ takesLogo }) {
  const [format, setFormat] = useState("pdf");
  const usual = device.get("byline") ?? {};
  return html`
    <div class="pair">
      <${Field} as="select" label="Format" name="format" value=${format}
        onChange=${(event) => setFormat(event.target.value)}>${choices(FORMATS)}<//>
      <${Field} as="select" label="Theme" name="theme">${choices({ light: "Light", dark: "Dark" })}<//>
    </div>
    <${Field} as="select" label="Audience" name="audience">${choices(AUDIENCES)}<//>
    ${format === "pptx" && html`<${Field} label="Slides" name="slides" type="number" min="1" max="60" placeholder="About ten" />`}
    <${Field} label="Title" name="title" placeholder="As it is" />
    <div class="pair">
      <${Field} label="Author" name="author" defaultValue=${usual.author ?? ""} />
      <${Field} label="Organisation" name="organisation" defaultValue=${usual.organisation ?? ""} />
    </div>
    ${takesLogo && html`<${Field} label="Logo" name="logo" type="file" accept="image/png,image/jpeg" hint="PNG or JPEG." />`}`;
}

export function Export({ address, takesLogo = true, ...button }) {
  async function save({ logo, ...fields }) {
    const given = Object.fromEntries(Object.entries(fields).filter(([, value]) => value.trim()));
    const warnings = logo?.size
      ? await download("POST", address, { body: { ...given, logo: await dataAddressOf(logo) } })
      : await download("GET", address, { query: given });
    device.set("byline", { author: given.author, organisation: given.organisation });
    showExportWarnings(warnings);
  }
  return html`<${FormButton} icon="download" text="Export" action="Download" onSubmit=${save} ...${button}>
    <${ExportFields} takesLogo=${takesLogo} />
  <//>`;
}
