// The rendering libraries. `html` makes elements, so text is never parsed as markup.
import { h } from "preact";
import htm from "../vendor/htm/htm.mjs";

export * from "../vendor/preact/hooks.mjs";
export const html = htm.bind(h);

export const classes = (...names) => names.filter(Boolean).join(" ");
