import type { ReactNode } from "react";
import { forgetColumns } from "@/app/w/[workspace]/finance/actions";
import { capitalize, spaced } from "@/lib/domain/words";
import type { SavedMapping } from "@/lib/server/features/finance/mappings";
import { ReasonDialog } from "./reason-dialog";

export function MappingList({ mappings, canWork }: { mappings: SavedMapping[]; canWork: boolean }): ReactNode {
  return (
    <ul className="card divide-y text-sm">
      {mappings.map(({ signature, mapping, version }) => (
        <li key={signature} className="flex items-start justify-between gap-4 p-3">
          <dl className="flex min-w-0 flex-wrap gap-x-5 gap-y-1">
            {Object.entries(mapping).map(([role, value]) => (
              <div key={role} className="flex gap-1.5 wrap-anywhere">
                <dt className="text-muted">{capitalize(spaced(role))}</dt>
                <dd>{role === "refunds" ? spaced(String(value)) : [value].flat().join(", ")}</dd>
              </div>
            ))}
          </dl>
          {canWork && (
            <ReasonDialog
              size="sm"
              label="Forget"
              title="Forget this mapping"
              description="The next file with these columns is asked about again. Runs that used the mapping stay as they are: take those back if they misread their files."
              verb="Forget the mapping"
              action={forgetColumns}
              basedOn={version}
              fields={{ id: signature }}
            />
          )}
        </li>
      ))}
    </ul>
  );
}
