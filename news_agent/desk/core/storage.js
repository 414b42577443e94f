// What the browser keeps for the desk.

function area(storage) {
  // Two services may share one host under different path prefixes.
  const key = (name) => `news-agent:${location.pathname}:${name}`;
  return {
    get: (name) => JSON.parse(storage.getItem(key(name))),
    set: (name, value) =>
      value ? storage.setItem(key(name), JSON.stringify(value)) : storage.removeItem(key(name)),
    clear() {
      for (const name of Object.keys(storage)) if (name.startsWith(key(""))) storage.removeItem(name);
    },
  };
}

export const tab = area(sessionStorage);
export const device = area(localStorage);
