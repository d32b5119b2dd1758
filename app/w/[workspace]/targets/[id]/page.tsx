import type { Metadata } from "next";
import type { ReactNode } from "react";
import { findTargetSubject } from "@/lib/server/features/profiles/subjects";
import { type ProfileProps, profilePage } from "../../profile-page";

export const metadata: Metadata = { title: "Target" };

export default function TargetPage(props: ProfileProps): Promise<ReactNode> {
  return profilePage(findTargetSubject, props);
}
