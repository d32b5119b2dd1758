import { Lock } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { ButtonLink } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { PageHeader } from "@/components/ui/page-header";
import { GRANTS, holdersOf, type Permission, ROLES } from "@/lib/domain/permissions";
import { listed } from "@/lib/domain/words";

export const metadata: Metadata = { title: "No access" };

const EITHER = new Intl.ListFormat("en-GB", { type: "disjunction" });

export default async function NoAccessPage({
  searchParams,
}: {
  searchParams: Promise<{ needs?: Permission }>;
}): Promise<ReactNode> {
  const { holds, workspace } = await currentCaller();
  const holders = holdersOf((await searchParams).needs ?? "workspace:manage");
  const needed = [...ROLES, ...GRANTS].filter((one) => Array.isArray(holders) && holders.includes(one));
  return (
    <>
      <PageHeader title="No access" />
      <EmptyState
        icon={Lock}
        title={needed.length > 0 ? `That page is for ${EITHER.format(needed)}` : "That page is not for your role"}
        description={`Your access in the workspace “${workspace.name}” is ${listed(holds)}. An admin can change that under Settings, Members.`}
      >
        <ButtonLink href="/">Go home</ButtonLink>
      </EmptyState>
    </>
  );
}
