import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { HoldForm } from "@/components/privacy/hold-form";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Disclosure } from "@/components/ui/disclosure";
import { Fact, Facts } from "@/components/ui/facts";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/section";
import { aliasOf, type Key } from "@/lib/domain/envelope";
import { formatCount, plural } from "@/lib/domain/words";
import { type TraceProof as Proof, proveTrace } from "@/lib/server/features/proof/status";
import { type Caller, can } from "@/lib/server/platform/caller";
import { ExportForm } from "./export-form";

function Hashes({ events, checkpoint, publicKey }: Proof): ReactNode {
  const leaves = events.map(({ seq, type, leafHash }) => `${leafHash}  ${seq} ${type}`).join("\n");
  const mono = "font-mono text-xs/5 whitespace-pre-wrap";
  return (
    <Facts>
      <Fact label="Leaf hashes">
        <pre className={mono}>{leaves}</pre>
      </Fact>
      <Fact label="Checkpoint">
        <pre className={mono}>{checkpoint}</pre>
      </Fact>
      <Fact label="Public key">
        <pre className={mono}>{publicKey}</pre>
      </Fact>
      <Fact label="To check it yourself">
        Ask for this trace's export, get the public key apart from it, and run{" "}
        <code className={mono}>deedbook verify FILE --public-key KEY</code>. The hashes above are in that file.
      </Fact>
    </Facts>
  );
}

/** Ties a trace to the signed log, on screen and on paper. */
export async function TraceProof({ caller, traceKey }: { caller: Caller; traceKey: Key }): Promise<ReactNode> {
  const proof = await proveTrace(caller, traceKey);
  const { failure, events, total, isHeld } = proof;
  const trace = aliasOf(traceKey);
  const which =
    events.length < total
      ? `The first ${formatCount(events.length)} of its ${plural(total, "event")}`
      : `Its ${plural(total, "event")}`;
  const buttons = (
    <>
      {isHeld && <Badge icon={Lock}>On hold</Badge>}
      {!isHeld && can(caller, "privacy:manage") && (
        <Dialog
          title="Hold this trace"
          description="Retention and erasure leave it whole until the hold is released."
          trigger={<Button size="sm">Hold</Button>}
        >
          <HoldForm trace={trace} />
        </Dialog>
      )}
      {can(caller, "log:export") && (
        <Dialog
          title="Export this trace"
          description="A file with its events, proofs and the rules then in force, which verifies offline."
          trigger={<Button size="sm">Export</Button>}
        >
          <ExportForm trace={trace} />
        </Dialog>
      )}
    </>
  );
  return (
    <Section title="Proof" aside={buttons} className="mt-8">
      {failure ? (
        <Notice tone="danger" title="This trace does not match the signed log">
          {failure.message}
        </Notice>
      ) : (
        <>
          <Notice tone="verified" className="mb-2">
            {which} {total === 1 ? "is" : "are"} in the signed log, unchanged. That was checked just now.
          </Notice>
          <Disclosure summary="Hashes and checkpoint" className="print:hidden">
            <Hashes {...proof} />
          </Disclosure>
          <div className="hidden print:block">
            <Hashes {...proof} />
          </div>
        </>
      )}
    </Section>
  );
}
