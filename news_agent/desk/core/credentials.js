// How the desk says who is asking: a pasted key, a name, or nothing but the gateway's cookie.
import { device, tab } from "./storage.js";

/** The user of the terminal too, so that both show the same conversations. */
export const LOCAL_USER = { name: "local" };

export const credentials = () => tab.get("credentials") ?? device.get("credentials") ?? {};

export function keepCredentials(given, { remember = false } = {}) {
  device.set("credentials", remember ? given : null);
  tab.set("credentials", remember ? null : given);
}

/** Forget all that belongs to the user. The theme belongs to the device. */
export function forgetUser() {
  const theme = device.get("theme");
  device.clear();
  device.set("theme", theme);
  tab.clear();
}

/** Header values are bytes, which the service reads as UTF-8. */
const asBytes = (text) => String.fromCharCode(...new TextEncoder().encode(text));

export function headersOf({ key, name }) {
  if (key) return { Authorization: `Bearer ${asBytes(key)}` };
  return name ? { "X-User-Id": asBytes(name) } : {};
}
