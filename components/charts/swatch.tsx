import type { ReactNode } from "react";
import { type Colour, fillOf } from "./model";

export function Swatch({ colour }: { colour: Colour }): ReactNode {
  return <span className="mr-1.5 inline-block size-2 shrink-0 rounded-xs" style={{ background: fillOf(colour) }} />;
}
