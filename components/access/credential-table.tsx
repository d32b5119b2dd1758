import { Ban } from "lucide-react";
import type { ReactNode } from "react";
import type { ServerAction } from "@/app/action";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Table } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import type { Credential } from "@/lib/server/features/access/credentials";

interface CredentialTableProps {
  kind: "key" | "token";
  credentials: Credential[];
  revoke: ServerAction;
}

export function CredentialTable({ kind, credentials, revoke }: CredentialTableProps): ReactNode {
  return (
    <Table label={`List of ${kind}s`}>
      <thead>
        <tr>
          <th>Name</th>
          <th>{kind === "key" ? "Can" : "Acts as"}</th>
          <th className="max-sm:hidden">Made</th>
          <th>
            <span className="sr-only">Status</span>
          </th>
        </tr>
      </thead>
      <tbody>
        {credentials.map(({ id, name, hint, email, abilities, scopes, agentId, createdAt, revokedAt }) => (
          <tr key={id} className={revokedAt ? "text-muted" : undefined}>
            <th scope="row" className="wrap-anywhere">
              {name ?? "Unnamed"} <span className="ml-1 font-mono text-xs whitespace-nowrap text-muted">…{hint}</span>
            </th>
            <td className="wrap-anywhere">
              {email ?? abilities.join(", ")}
              {agentId && `, only as ${agentId}`}
              {scopes.length > 0 && <span className="block font-mono text-xs text-muted">{scopes.join(", ")}</span>}
            </td>
            <td className="max-sm:hidden">
              <Time at={createdAt} format="date" />
            </td>
            <td className="numeric">
              {revokedAt ? (
                <Badge icon={Ban}>Revoked</Badge>
              ) : (
                <Dialog
                  title={`Revoke ${name ?? `the ${kind} ending in ${hint}`}?`}
                  description="Whatever uses it is refused from its next request on. This cannot be undone."
                  trigger={
                    <Button size="sm" aria-label={`Revoke ${name ?? hint}`}>
                      Revoke
                    </Button>
                  }
                >
                  <ActionForm action={revoke}>
                    <input type="hidden" name="id" value={id} />
                    <Submit variant="danger">Revoke {kind}</Submit>
                  </ActionForm>
                </Dialog>
              )}
            </td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}
