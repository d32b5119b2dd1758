"use client";

import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { CodeBlock } from "@/components/ui/code-block";
import { Sheet } from "@/components/ui/dialog";
import { Fact, Facts } from "@/components/ui/facts";
import { Loaded } from "@/components/ui/loaded";
import { Notice } from "@/components/ui/notice";
import { Time } from "@/components/ui/time";
import { useJson } from "@/components/ui/use-json";
import type { RawEvent } from "@/lib/server/features/reads/event-list";

const MOST_SHOWN = 10;

function Event({ seq }: { seq: string }): ReactNode {
  return (
    <Loaded {...useJson<RawEvent>(`/events/${encodeURIComponent(seq)}`)}>
      {({ envelope, detail, erased, restricted }) => (
        <article className="flex flex-col gap-2">
          <h3 className="font-mono text-sm font-semibold">{envelope.event_type}</h3>
          <Facts>
            <Fact label="Place in the log">{envelope.seq}</Fact>
            <Fact label="Source">{envelope.source}</Fact>
            <Fact label="Happened">
              <Time at={envelope.occurred_at} format="full" />
            </Fact>
            <Fact label="Recorded">
              <Time at={envelope.recorded_at} format="full" />
            </Fact>
          </Facts>
          {erased && <Notice>Its detail was removed by an erasure or by retention. The envelope remains.</Notice>}
          {restricted && <Notice>The rest is part of the audit trail, which auditors and admins can read.</Notice>}
          {detail && (
            <>
              <h4 className="caption mt-2">Detail, redacted</h4>
              <CodeBlock code={JSON.stringify(detail, null, 2)} label={`Copy the detail of event ${seq}`} />
            </>
          )}
          <h4 className="caption mt-2">{restricted ? "Part of its envelope" : "Envelope, as sealed in the log"}</h4>
          <CodeBlock code={JSON.stringify(envelope, null, 2)} label={`Copy the envelope of event ${seq}`} />
        </article>
      )}
    </Loaded>
  );
}

/** Opens the sheet, on a page that has one. */
export function OpenRawEvent({ seq, children }: { seq: number; children: ReactNode }): ReactNode {
  const [, setParam] = useQueryState("event");
  return (
    <button type="button" onClick={() => setParam(`${seq}`)} className="link text-left">
      {children}
    </button>
  );
}

/** The side sheet for `?event=SEQ,SEQ`. Events are fetched only when it opens, so the page holds no payloads. */
export function RawEvents(): ReactNode {
  const [param, setParam] = useQueryState("event");
  const seqs = [...new Set(param?.split(","))].slice(0, MOST_SHOWN);
  return (
    <Sheet
      title={seqs.length > 1 ? "Raw events" : "Raw event"}
      open={seqs.length > 0}
      onOpenChange={() => setParam(null)}
    >
      <div className="flex flex-col gap-8">
        {seqs.map((seq) => (
          <Event key={seq} seq={seq} />
        ))}
      </div>
    </Sheet>
  );
}
