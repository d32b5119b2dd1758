"use server";

import { action } from "@/app/action";
import { ContactRequest, revealContact } from "@/lib/server/features/evidence/contact";
import { RevealRequest, revealEvidence } from "@/lib/server/features/evidence/reveal";

export const openEvidence = action("evidence:read", RevealRequest, revealEvidence);

export const openContact = action("contact:read", ContactRequest, revealContact);
