"use client";

import { type ComponentProps, type ReactNode, useId, useState } from "react";
import { Input } from "@/components/ui/field";

/** A time zone's name, completed from those that the browser knows. */
export function ZoneInput(props: ComponentProps<"input">): ReactNode {
  const list = useId();
  const [zones, setZones] = useState<string[]>([]);
  const offer = (): void => setZones(["UTC", ...Intl.supportedValuesOf("timeZone")]);
  return (
    <>
      <Input list={list} autoComplete="off" onFocus={offer} {...props} />
      <datalist id={list}>
        {zones.map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
    </>
  );
}
