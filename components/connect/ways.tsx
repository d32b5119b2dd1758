"use client";

import { KeyRound } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { type ReactNode, useState } from "react";
import type { ServerAction } from "@/app/action";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { CodeBlock } from "@/components/ui/code-block";
import { Notice } from "@/components/ui/notice";
import { Tabs } from "@/components/ui/tabs";
import { withQuery } from "@/lib/links";
import { SNIPPETS } from "./snippets";
import { Upload } from "./upload";

interface WaysProps {
  url: string;
  workspace: string;
  /** Absent for someone who may not make keys. */
  makeKey?: ServerAction<never, string>;
  mayUpload: boolean;
}

const FILE = { way: "file", label: "File" };

function KeyStep({
  makeKey,
  made,
  onMade,
}: Pick<WaysProps, "makeKey"> & { made: boolean; onMade(key: string): void }): ReactNode {
  if (!makeKey) return <Notice>Only an admin makes keys. Ask one for a key, and put it in place of YOUR_KEY.</Notice>;
  if (made) {
    return (
      <Notice tone="verified" role="status">
        Your new key is in the lines below. Copy it now: it is not shown again once you leave this page.
      </Notice>
    );
  }
  return (
    <ActionForm action={makeKey} onSuccess={onMade} className="flex flex-wrap items-center gap-3">
      <Submit>
        <KeyRound aria-hidden />
        Make a key
      </Submit>
      <span className="text-sm text-muted">It can record and ask the gate. It cannot search the log or approve.</span>
    </ActionForm>
  );
}

/** The ways in, one a tab. A key that is made here fills the lines of all of them. */
export function Ways({ url, workspace, makeKey, mayUpload }: WaysProps): ReactNode {
  const [key, setKey] = useState<string>();
  const asked = useSearchParams().get("way");
  const snippet = SNIPPETS.find(({ way }) => way === asked) ?? SNIPPETS[0];
  const open = asked === FILE.way ? FILE : snippet;
  const tabs = [...SNIPPETS, FILE].map(({ way, label }) => ({
    href: withQuery("/connect", { way }),
    label,
    current: way === open.way,
  }));
  return (
    <>
      <Tabs label="Ways to connect" tabs={tabs} />
      {/* Hidden, not removed, so that an upload goes on while another tab is open. */}
      <div hidden={open !== FILE}>
        <Upload workspace={workspace} allowed={mayUpload} />
      </div>
      {open === snippet && (
        <div className="flex flex-col gap-4">
          <p className="text-sm">{snippet.about}</p>
          <KeyStep makeKey={makeKey} made={key !== undefined} onMade={setKey} />
          {snippet.blocks(url, key ?? "YOUR_KEY").map(({ caption, code }) => (
            <div key={caption}>
              <p className="mb-1 text-xs text-muted">{caption}</p>
              <CodeBlock code={code} label={`Copy: ${caption}`} />
            </div>
          ))}
        </div>
      )}
    </>
  );
}
