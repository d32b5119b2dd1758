import type { ReactNode } from "react";
import type { Json } from "@/sdk/src/contract";

/** Characters that reorder or hide text could make a field read as something that it is not. */
const INVISIBLE = /[\u200b\u2028-\u202e\u2060-\u2069\ufeff]/g;

const spelled = (text: string): string => text.replace(INVISIBLE, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);

export function FieldValue({ value }: { value: Json | undefined }): ReactNode {
  if (value === undefined) return <span className="text-muted">not there</span>;
  const text = typeof value === "string" && value !== "" ? value : JSON.stringify(value, null, 1);
  return <bdi className="font-mono text-xs whitespace-pre-wrap">{spelled(text)}</bdi>;
}
