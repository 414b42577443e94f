import { render } from "preact";
import { html } from "./core/html.js";
import { App } from "./views/app.js";

render(html`<${App} />`, document.getElementById("desk"));
