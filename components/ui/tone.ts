/** `waiting` needs a person, `danger` failed or was rejected, `verified` was proven or matched. Routine is `neutral`. */
export type Tone = "neutral" | "accent" | "waiting" | "danger" | "verified";

export const TONE_TEXT: Record<Tone, string> = {
  neutral: "text-muted",
  accent: "text-accent",
  waiting: "text-waiting",
  danger: "text-danger",
  verified: "text-verified",
};

export const TONE_FILL: Record<Tone, string> = {
  neutral: "bg-sunken",
  accent: "bg-accent-soft",
  waiting: "bg-waiting-soft",
  danger: "bg-danger-soft",
  verified: "bg-verified-soft",
};
