// Calls to the public API. Paths are relative, so that they hold under any prefix.
import { credentials, headersOf } from "./credentials.js";

export class ApiError extends Error {
  constructor(status, problem) {
    super(problem.detail ?? `The service answered with status ${status}.`);
    this.status = status;
    this.problem = problem;
  }

  /** Whether the same call may well work in a moment. */
  get isPassing() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

/** A template tag that percent-encodes the ids in a path. */
export const path = (parts, ...ids) => String.raw({ raw: parts }, ...ids.map(encodeURIComponent));

export function queryString(fields = {}) {
  const given = Object.entries(fields).filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

/** Send a request, as the user unless `as` gives other credentials. */
export async function send(method, address, { query, body, key, signal, as } = {}) {
  const headers = headersOf(as ?? credentials());
  if (key) headers["Idempotency-Key"] = key;
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  let reply;
  try {
    reply = await fetch(address + queryString(query), { method, headers, body, signal, cache: "no-store" });
  } catch {
    throw new ApiError(0, { detail: "The service cannot be reached. Check your connection." });
  }
  if (reply.ok) return reply;
  if (reply.status === 401 && !as) dispatchEvent(new Event("signed-out"));
  throw new ApiError(reply.status, await reply.json().catch(() => ({})));
}

const read = async (...request) => (await send(...request)).json();

export const get = (address, query, options) => read("GET", address, { query, ...options });
export const post = (address, body, options) => read("POST", address, { body, ...options });
export const patch = (address, body) => read("PATCH", address, { body });
export const erase = (address) => send("DELETE", address);

/** Fetch every page of a list. */
export async function getAll(address, query) {
  const items = [];
  let cursor;
  do {
    const page = await get(address, { ...query, limit: 200, cursor });
    items.push(...page.items);
    cursor = page.next;
  } while (cursor);
  return items;
}

let unanswered = null;

/** Post so that trying again after a lost reply cannot do the work twice. */
export async function postOnce(address, body) {
  const request = JSON.stringify([address, body]);
  if (unanswered?.request !== request) {
    unanswered = { request, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
  }
  const result = await post(address, body, { key: unanswered.key });
  unanswered = null;
  return result;
}

/** Save the reply as a file, and return its warnings. A plain link could not send a key. */
export async function download(method, address, options) {
  const reply = await send(method, address, options);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await reply.blob());
  link.download = /filename="(.+)"/.exec(reply.headers.get("Content-Disposition"))[1];
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  return JSON.parse(reply.headers.get("X-Export-Warnings")) ?? [];
}
