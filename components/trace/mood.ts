import type { Mood } from "@/lib/domain/story/steps";

export const MOOD_TEXT: Record<Mood, string> = {
  plain: "text-muted",
  waiting: "text-waiting",
  doubt: "text-waiting",
  fault: "text-danger",
  proof: "text-verified",
};
