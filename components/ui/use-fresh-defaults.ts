"use client";

import { type RefObject, useLayoutEffect, useRef } from "react";

type Field = HTMLInputElement | HTMLTextAreaElement;

const isTick = (field: Field): field is HTMLInputElement => field.type === "checkbox" || field.type === "radio";

/**
 * When a form is rendered again with other default values, each field that its author left alone takes its new one.
 * Otherwise it would send the old value back, and undo a colleague's change.
 */
export function useFreshDefaults(form: RefObject<HTMLFormElement | null>): void {
  const defaults = useRef(new WeakMap<Field, string | boolean>());
  useLayoutEffect(() => {
    for (const field of form.current?.querySelectorAll<Field>("input:not([type=file]), textarea") ?? []) {
      const [shown, fresh] = isTick(field) ? [field.checked, field.defaultChecked] : [field.value, field.defaultValue];
      const untouched = shown === defaults.current.get(field);
      defaults.current.set(field, fresh);
      if (!untouched || shown === fresh) continue;
      if (isTick(field)) field.checked = field.defaultChecked;
      else field.value = field.defaultValue;
    }
  });
}
