// Dates, numbers and addresses as a person reads them.

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const day = (iso) => DAY.format(new Date(iso));
export const moment = (iso) => MOMENT.format(new Date(iso));
export const number = (value) => value.toLocaleString();
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const clipped = (text, most) => {
  const letters = [...text.slice(0, 2 * most + 2)];
  return letters.length > most ? `${letters.slice(0, most).join("").trimEnd()}…` : text;
};

/** Write `2024-03-05`, `2024-03` or `2024` with no more precision than it has. */
export function eventDate(date) {
  const [, month, dayOfMonth] = date.split("-");
  const parts = { year: "numeric", month: month && "short", day: dayOfMonth && "numeric" };
  return new Date(date).toLocaleDateString(undefined, { ...parts, timeZone: "UTC" });
}

export const isWebAddress = (address) => /^https?:\/\//i.test(address ?? "");
