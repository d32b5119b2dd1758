import type { ReactNode } from "react";
import { ActivityTable } from "@/components/proof/activity-table";
import { CodeBlock } from "@/components/ui/code-block";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/section";
import { formatCount, plural } from "@/lib/domain/words";
import type { Attested, Oversight } from "@/lib/server/features/oversight/oversight";
import { Nothing } from "./count";

export function SettingsSection({ oversight }: { oversight: Oversight }): ReactNode {
  const { total, latest } = oversight.settings;
  const cut =
    total > latest.length &&
    `The latest ${formatCount(latest.length)} of ${formatCount(total)}. The export has them all.`;
  const versions = (
    <Link href="/tools/versions" prefetch={false} className="link">
      What each version of the rules changed
    </Link>
  );
  return (
    <Section title="Changes to rules and access" description={cut} aside={versions}>
      {total === 0 ? (
        <Nothing>Nobody changed either.</Nothing>
      ) : (
        <ActivityTable label="Changes to rules and access" items={latest} />
      )}
    </Section>
  );
}

export function CheckpointSection({ attested }: { attested: Attested }): ReactNode {
  if (attested.failure) {
    return (
      <Notice tone="danger" title="This report has no checkpoint, because the log failed verification">
        {attested.failure.message}
      </Notice>
    );
  }
  const proofs = (
    <Link href="/audit/proof" prefetch={false} className="link">
      Export the events, with proofs
    </Link>
  );
  return (
    <Section
      title="Checkpoint"
      description={`This report was worked out from a log of ${plural(attested.size, "event")}. None of them can now change without contradicting this signed statement.`}
      aside={proofs}
      className="break-inside-avoid"
    >
      <CodeBlock code={attested.note} label="Copy the checkpoint" />
      <p className="mt-2 text-xs text-muted wrap-anywhere">
        Signed with the key <span className="font-mono">{attested.publicKey}</span>
      </p>
    </Section>
  );
}
