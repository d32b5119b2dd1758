import type { ReactNode } from "react";
import { spelled } from "@/lib/domain/words";
import type { Json } from "@/sdk/src/contract";

export function FieldValue({ value }: { value: Json | undefined }): ReactNode {
  if (value === undefined) return <span className="text-muted">not there</span>;
  const text = typeof value === "string" && value !== "" ? value : JSON.stringify(value, null, 1);
  return <bdi className="font-mono text-xs whitespace-pre-wrap">{spelled(text)}</bdi>;
}
