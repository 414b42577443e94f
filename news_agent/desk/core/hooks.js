// State that several views keep in the same way.
import { createContext } from "preact";
import { get } from "./api.js";
import { useContext, useEffect, useState } from "./html.js";
import { tab } from "./storage.js";

export const Profile = createContext(null);
export const useProfile = () => useContext(Profile);

/** Load data now and when `inputs` change. A `reload` keeps the old data on show meanwhile. */
export function useLoad(load, inputs) {
  const asked = JSON.stringify(inputs);
  const [state, setState] = useState({});
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    let isWanted = true;
    load().then(
      (data) => isWanted && setState({ asked, data }),
      (error) => isWanted && setState({ asked, error }),
    );
    return () => (isWanted = false);
  }, [asked, attempt]);
  return {
    ...(state.asked === asked ? state : {}),
    reload: () => setAttempt((count) => count + 1),
    update: (change) => setState((now) => ({ asked: now.asked, data: change(now.data) })),
  };
}

/** Load a list's first page. `more` adds the next. */
export function usePages(address, query = {}) {
  const pages = useLoad(() => get(address, query), [address, query]);
  async function more() {
    const page = await get(address, { ...query, cursor: pages.data.next });
    pages.update(({ items }) => ({ items: [...items, ...page.items], next: page.next }));
  }
  return { ...pages, more };
}

/** State that outlives a reload of this tab, for work that has not been sent yet. */
export function useKept(name, initial) {
  const [value, setValue] = useState(() => tab.get(name) ?? initial);
  function keep(next) {
    setValue(next ?? initial);
    tab.set(name, next);
  }
  return [value, keep];
}

export function useEvent(name, listener) {
  useEffect(() => {
    addEventListener(name, listener);
    return () => removeEventListener(name, listener);
  });
}
