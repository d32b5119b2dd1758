import type { Metadata } from "next";
import type { ReactNode } from "react";
import { findCustomer } from "@/lib/server/features/profiles/subjects";
import { type ProfileProps, profilePage } from "../../profile-page";

export const metadata: Metadata = { title: "Customer" };

export default function CustomerPage(props: ProfileProps): Promise<ReactNode> {
  return profilePage(findCustomer, props);
}
