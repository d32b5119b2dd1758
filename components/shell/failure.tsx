"use client";

import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { CopyId } from "@/components/ui/copy";
import { PageHeader } from "@/components/ui/page-header";

/** What an error boundary shows. The cause stays in the server's log, under the digest. */
export function Failure({ error, retry }: { error: Error & { digest?: string }; retry: () => void }): ReactNode {
  return (
    <div role="alert">
      <PageHeader
        title="This page could not be loaded"
        description="The server or its database did not answer as expected. Nothing that was recorded is lost."
      />
      <Button variant="primary" onClick={retry}>
        Try again
      </Button>
      {error.digest && (
        <p className="mt-6 text-sm text-muted">
          If it happens again, give this reference to whoever runs Deedbook: <CopyId id={error.digest} />
        </p>
      )}
    </div>
  );
}
