// Turn Markdown into elements, by way of markdown-it's tokens. No HTML string is ever made.
import { h } from "preact";
import { isWebAddress } from "../core/format.js";
import MarkdownIt from "../vendor/markdown-it/markdown-it.esm.min.mjs";
import { BRACKET } from "./spans.js";

const parser = new MarkdownIt().disable(["reference", "image"]);

export const parse = (markdown) => parser.parse(markdown, {});

export const OUTWARD = { target: "_blank", rel: "noopener noreferrer" };

/**
 * Make the elements of parsed Markdown.
 *
 * `words(text, claimId)` draws a stretch of text, and `mark(claimId)` what follows a claim.
 * The highest heading becomes one of level `top`.
 */
export function elements(tokens, { words, mark, top }) {
  const levels = [...new Set(tokens.filter((t) => t.type === "heading_open").map((t) => t.tag))].sort();
  const open = [[]];
  const add = (...nodes) => open.at(-1).push(...nodes);
  const openers = [];
  let claimId = null;

  function addText(text, wrap = (node) => node) {
    // Split by a pattern with one group: text, a claim's id or undefined, text, and so on.
    text.split(BRACKET).forEach((piece, at) => {
      if (at % 2 === 0) return piece && add(wrap(words(piece, claimId)));
      if (claimId !== null) add(mark(claimId));
      claimId = piece === undefined ? null : Number(piece);
    });
  }

  function element(token, children) {
    const dir = token.block && token.level === 0 ? "auto" : undefined;
    switch (token.type) {
      case "heading_open":
        return h(`h${Math.min(top + levels.indexOf(token.tag), 6)}`, { dir }, children);
      case "link_open": {
        const href = token.attrGet("href");
        return isWebAddress(href) ? h("a", { href, ...OUTWARD }, children) : children;
      }
      case "ordered_list_open":
        return h("ol", { dir, start: token.attrGet("start") }, children);
      case "table_open":
        return h("div", { dir, class: "scrolls", tabindex: 0 }, h("table", null, children));
      case "th_open":
      case "td_open":
        return h(token.tag, { class: token.attrGet("style")?.replace("text-align:", "align-") }, children);
      default:
        return token.hidden ? children : h(token.tag, { dir }, children);
    }
  }

  function visit(token) {
    if (token.nesting === 1) {
      openers.push(token);
      open.push([]);
    } else if (token.nesting === -1) {
      const children = open.pop();
      add(element(openers.pop(), children));
    } else if (token.type === "inline") token.children.forEach(visit);
    else if (token.type === "softbreak") addText(" ");
    else if (token.type === "hardbreak" || token.type === "hr") add(h(token.tag));
    else if (token.type === "code_inline") addText(token.content, (node) => h("code", null, node));
    else if (token.block) {
      open.push([]);
      addText(token.content);
      const children = open.pop();
      add(h("pre", null, children));
    } else addText(token.content);
  }

  tokens.forEach(visit);
  return open[0];
}

const plain = (inline) =>
  inline.children.map((token) => (token.type.endsWith("break") ? " " : token.content)).join("");

/** List the headings, paragraphs, list items and table rows as `{kind, text}`, unformatted. */
export function blocks(markdown) {
  const found = [];
  const tokens = parse(markdown);
  tokens.forEach((token, at) => {
    const opener = tokens[at - 1];
    if (token.type === "tr_open") found.push({ kind: "row", text: "" });
    else if (token.type === "fence" || token.type === "code_block") {
      found.push({ kind: "paragraph", text: token.content });
    } else if (token.type !== "inline") return;
    else if (opener.tag === "td" || opener.tag === "th") {
      found.at(-1).text += (found.at(-1).text && " · ") + plain(token);
    } else {
      const isItem = tokens[at - 2]?.type === "list_item_open";
      const kind = opener.type === "heading_open" ? "heading" : isItem ? "item" : "paragraph";
      found.push({ kind, text: plain(token) });
    }
  });
  return found;
}

export const plainText = (markdown) =>
  blocks(markdown).map(({ text }) => text).join(" ").replace(/ ?\[\d+\]/g, "");
