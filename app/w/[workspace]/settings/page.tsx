import { redirect } from "@/app/redirect";
import { currentCaller } from "@/app/session";
import { tabsFor } from "./tabs";

export default async function SettingsPage(): Promise<never> {
  const caller = await currentCaller();
  redirect(caller, tabsFor(caller)[0]?.href ?? "/");
}
