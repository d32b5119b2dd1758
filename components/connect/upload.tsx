"use client";

import { FileUp } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { Command } from "@/components/ui/command";
import { Notice } from "@/components/ui/notice";
import { linesOf, placeOf, summaryOf } from "@/lib/domain/import-report";
import { capitalize, formatCount } from "@/lib/domain/words";
import { type Sent, sendFile } from "./send-file";

interface Job {
  id: number;
  name: string;
  share: number;
  sent?: Sent;
}

const REJECTIONS_SHOWN = 10;

function JobStatus({ name, share, sent }: Job): ReactNode {
  if (!sent) {
    return (
      <label className="card flex flex-col gap-1.5 px-3 py-2.5 text-sm wrap-anywhere">
        {share < 1 ? `Importing ${name}: ${Math.floor(share * 100)}%` : `Storing the last of ${name}…`}
        <progress value={share} className="h-1.5 w-full accent-accent" />
      </label>
    );
  }
  if ("error" in sent) {
    return (
      <Notice tone="danger" role="alert" title={name}>
        {sent.error}
      </Notice>
    );
  }
  const { rejected, rejected_count, accepted, duplicates } = sent.report;
  const listed = linesOf(rejected.slice(0, REJECTIONS_SHOWN), (one) => capitalize(placeOf(one)));
  if (rejected_count > REJECTIONS_SHOWN) listed.push(`… and ${formatCount(rejected_count - REJECTIONS_SHOWN)} more.`);
  const tone = accepted + duplicates === 0 ? "danger" : "waiting";
  return (
    <Notice tone={rejected_count > 0 ? tone : "verified"} role="status" title={name}>
      <p>Imported {summaryOf(sent.report)}</p>
      {listed.length > 0 && <p className="mt-1.5 whitespace-pre-wrap wrap-anywhere">{listed.join("\n")}</p>}
    </Notice>
  );
}

/** Imports the files that are chosen or dropped, one after another. */
export function Upload({ workspace, allowed }: { workspace: string; allowed: boolean }): ReactNode {
  const [jobs, setJobs] = useState<Job[]>([]);
  const queue = useRef({ last: Promise.resolve(), count: 0 });

  function enqueue(file: File): void {
    const id = queue.current.count++;
    const update = (change: Partial<Job>): void =>
      setJobs((all) => all.map((job) => (job.id === id ? { ...job, ...change } : job)));
    setJobs((all) => [...all, { id, name: file.name, share: 0 }]);
    queue.current.last = queue.current.last.then(async () =>
      update({ sent: await sendFile(file, (share) => update({ share })) }),
    );
  }

  return (
    <div className="flex flex-col gap-4">
      <p className="text-sm">
        Import what has already happened: events, audit records, transcripts from most model APIs and frameworks, or
        traces from OpenTelemetry, Langfuse, Tempo and Jaeger. Importing a file twice adds nothing.
      </p>
      {allowed ? (
        <label className="relative flex flex-col items-center gap-1 rounded-md border border-dashed border-line-strong px-6 py-8 text-center text-sm outline-accent hover:bg-sunken has-focus-visible:outline-2">
          <FileUp aria-hidden className="mb-1 size-6 text-muted" strokeWidth={1.5} />
          <span className="font-semibold">Choose files, or drop them here</span>
          <span className="text-muted">JSON or JSON Lines, gzipped or not</span>
          <input
            type="file"
            multiple
            className="absolute inset-0 size-full cursor-pointer opacity-0"
            onChange={({ currentTarget }) => {
              for (const file of currentTarget.files ?? []) enqueue(file);
              currentTarget.value = "";
            }}
          />
        </label>
      ) : (
        <Notice>Only an admin uploads files here.</Notice>
      )}
      {jobs.map((job) => (
        <JobStatus key={job.id} {...job} />
      ))}
      <div>
        <p className="mb-1 text-xs text-muted">For very large files, on the server</p>
        <Command run="import FILE" workspace={workspace} />
      </div>
    </div>
  );
}
