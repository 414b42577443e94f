// Addresses of views, such as `#/ask/THREAD?claim=3`. The service sees none of them.
import { useEffect, useState } from "./html.js";

export function currentRoute() {
  const [where, query] = location.hash.replace(/^#\/?/, "").split("?");
  // URLSearchParams decodes leniently, where decodeURIComponent throws on a mangled address.
  const decode = (part) => new URLSearchParams(`part=${part}`).get("part");
  return { where, parts: where.split("/").map(decode), params: new URLSearchParams(query) };
}

export function useRoute() {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const update = () => setRoute(currentRoute());
    addEventListener("hashchange", update);
    update();
    return () => removeEventListener("hashchange", update);
  }, []);
  return route;
}

export function go(address) {
  location.hash = address;
}

/** Change the address's query, with no new entry in the history. */
export function setParams(changes) {
  const { where, params } = currentRoute();
  for (const [name, value] of Object.entries(changes)) {
    if (value == null) params.delete(name);
    else params.set(name, value);
  }
  history.replaceState(null, "", `#/${where}${params.size ? `?${params}` : ""}`);
}

export function useTitle(title) {
  useEffect(() => {
    document.title = title ? `${title.slice(0, 80)} · News Agent` : "News Agent";
  }, [title]);
}
