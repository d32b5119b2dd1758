import { Pause } from "lucide-react";
import type { ReactNode } from "react";
import { PauseDialog } from "@/components/pauses/pause-dialog";
import { Button } from "@/components/ui/button";
import type { EntryName } from "@/lib/domain/catalogue-edits";
import { toolName } from "@/lib/domain/words";

/** One that is paused is resumed from the banner, which names the pause that holds it. */
export function PauseButton({ name, paused, size }: { name: EntryName; paused: boolean; size?: "sm" }): ReactNode {
  if (paused) return null;
  const trigger = (
    <Button size={size} aria-label={`Pause ${toolName(name)}`}>
      <Pause aria-hidden /> Pause
    </Button>
  );
  return <PauseDialog preset={{ tool: toolName(name) }} trigger={trigger} />;
}
