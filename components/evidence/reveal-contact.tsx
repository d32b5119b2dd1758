"use client";

import type { ReactNode } from "react";
import { openContact } from "@/app/w/[workspace]/evidence/actions";
import { CodeBlock } from "@/components/ui/code-block";
import { Notice } from "@/components/ui/notice";
import type { Json } from "@/sdk/src/contract";
import { RevealDialog } from "./reveal-dialog";

/** An address often comes as an object, whose values read well in a line. */
const asText = (value: Json): string =>
  typeof value === "object"
    ? Object.values(value ?? {})
        .map(asText)
        .filter(Boolean)
        .join(", ")
    : String(value);

/** For holders of the `contact` grant: the e-mail addresses, phone numbers and addresses of a conversation or trace. */
export function RevealContact({ conversationId, traceId }: { conversationId?: string; traceId?: string }): ReactNode {
  const subject = conversationId
    ? { name: "conversation_id", value: conversationId }
    : { name: "trace_id", value: traceId };
  return (
    <RevealDialog title="Contact details" verb="Show contact details" action={openContact} subject={subject}>
      {({ items, incomplete }) => (
        <>
          {incomplete && <Notice>Retention has removed some of the originals.</Notice>}
          {items.length === 0 && !incomplete && (
            <Notice>No e-mail address, phone number or address was masked here.</Notice>
          )}
          {items.map(({ seq, path, value }) => (
            <div key={`${seq} ${path}`}>
              <h3 className="caption mb-1 wrap-anywhere">{path === "text" ? "In a message" : path}</h3>
              <CodeBlock code={asText(value)} label={`Copy ${path}`} />
            </div>
          ))}
        </>
      )}
    </RevealDialog>
  );
}
