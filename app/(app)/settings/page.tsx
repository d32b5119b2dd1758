import { redirect } from "next/navigation";
import { currentCaller } from "@/app/session";
import { tabsFor } from "./tabs";

export default async function SettingsPage(): Promise<never> {
  redirect(tabsFor(await currentCaller())[0]?.href ?? "/");
}
