import { ContactRequest, revealContact } from "@/lib/server/features/evidence/contact";
import { RevealRequest, revealEvidence } from "@/lib/server/features/evidence/reveal";
import { type Api, route } from "../http";

export function register(api: Api): void {
  route(
    api,
    {
      method: "post",
      path: "/evidence/reveal",
      summary: "Open an action's full payloads. The opening and its reason are logged",
      permission: "evidence:read",
      body: RevealRequest,
    },
    ({ caller, body }) => revealEvidence(caller, body),
  );
  route(
    api,
    {
      method: "post",
      path: "/evidence/contact",
      summary: "Uncover the contact details in a conversation or a trace. The opening and its reason are logged",
      permission: "contact:read",
      body: ContactRequest,
    },
    ({ caller, body }) => revealContact(caller, body),
  );
}
