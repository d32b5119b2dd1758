import { invalid } from "@/lib/server/platform/errors";

const MAX_LENGTH = 1000;

export function checkedReason(reason: string | undefined): string {
  const text = reason?.trim() ?? "";
  if (text === "") throw invalid("Give a reason. It goes in the log, where auditors read it.");
  if (text.length > MAX_LENGTH) throw invalid(`Keep the reason to ${MAX_LENGTH} characters.`);
  return text;
}
