// What the check made of a claim, in the terms that the desk shows.

export const STANDINGS = {
  supported: { label: "Supported", icon: "check" },
  quoted: { label: "Quoted", icon: "link", meaning: "Copied word for word from the source." },
  analysis: { label: "Analysis", icon: "analysis", meaning: "The writer’s own inference, not a reported fact." },
  background: { label: "Background", icon: "book", meaning: "General knowledge. No source was checked." },
  unconfirmed: { label: "Unconfirmed", icon: "question", meaning: "The check could not confirm this." },
  unsupported: { label: "Unsupported", icon: "cross", meaning: "The sources do not back this." },
};

export const VERDICT_LABELS = { supported: "Supported", unsure: "Unconfirmed", unsupported: "Unsupported" };

const isChecked = (claim) =>
  Boolean(claim.review) ||
  (!claim.quoted && (claim.kind !== "background" || claim.verdict === "unsupported"));

export const isFlagged = (claim) => isChecked(claim) && claim.verdict !== "supported";

/** A flagged claim on which no person has ruled. These stand in the way of a sign-off. */
export const isDoubt = (claim) => isFlagged(claim) && !claim.review;

export function standing(claim) {
  if (!isChecked(claim)) return claim.quoted ? "quoted" : "background";
  if (isFlagged(claim)) return claim.verdict === "unsupported" ? "unsupported" : "unconfirmed";
  return claim.kind === "analysis" ? "analysis" : "supported";
}

export function describe(claim) {
  const words = [STANDINGS[standing(claim)].label];
  if (claim.kind === "analysis" && isFlagged(claim)) words.push("analysis");
  if (claim.kind === "caveat") words.push("caveat");
  if (claim.overtaken) words.push("overtaken");
  if (claim.review) words.push("reviewed");
  return words.join(" · ");
}

/** Count the marks, such as `[unconfirmed]`, that follow the claim in an answer's text. */
export const marksAfter = (claim) => Number(claim.kind === "analysis") + Number(isFlagged(claim));
