import type { ReactNode } from "react";
import { Choice, Field, Input } from "@/components/ui/field";
import { GRANTS, type Grant, ROLES, type Role } from "@/lib/domain/permissions";
import { capitalize } from "@/lib/domain/words";
import type { Access } from "@/lib/server/features/access/rights";

const MEANINGS: Record<Role | Grant, string> = {
  support: "Looks up what happened",
  approver: "Decides on requests",
  finance: "Reconciles, closes money cases",
  auditor: "Verifies and exports the log",
  admin: "Manages people, keys and tools",
  contact: "Uncovers e-mail, phone, address",
  evidence: "Opens full payloads",
};

function Choices({
  legend,
  name,
  all,
  held = [],
}: {
  legend: string;
  name: string;
  all: readonly (Role | Grant)[];
  held?: string[];
}): ReactNode {
  return (
    <fieldset className="grid gap-x-4 sm:grid-cols-2">
      <legend className="mb-1 text-sm font-semibold">{legend}</legend>
      {all.map((one) => (
        <Choice
          key={one}
          name={name}
          value={one}
          label={capitalize(one)}
          hint={MEANINGS[one]}
          defaultChecked={held.includes(one)}
        />
      ))}
    </fieldset>
  );
}

export function AccessFields({ access }: { access?: Access }): ReactNode {
  return (
    <>
      <Choices legend="Roles" name="roles[]" all={ROLES} held={access?.roles} />
      <Choices legend="Grants, each use of which is logged" name="grants[]" all={GRANTS} held={access?.grants} />
      <Field
        label="Approver groups"
        hint="With commas between them. A request that names a group can be approved only by its members."
      >
        <Input name="groups" defaultValue={access?.groups.join(", ")} />
      </Field>
    </>
  );
}
