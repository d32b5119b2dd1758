import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/page-header";

export function NotFound(): ReactNode {
  return (
    <>
      <PageHeader
        title="Nothing is recorded here"
        description="This workspace has nothing at this address. Check that the link is whole, or search for what it names."
      />
      <div className="flex gap-2">
        <ButtonLink href="/search" variant="primary">
          Search
        </ButtonLink>
        <ButtonLink href="/">Home</ButtonLink>
      </div>
    </>
  );
}
