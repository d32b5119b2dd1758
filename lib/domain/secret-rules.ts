import type { SecretRules } from "@/sdk/src/contract";
import { isSecret } from "@/sdk/src/redact";
import { HARMLESS, NAMES, PART } from "@/sdk/src/redact/names";
import { SECRET_DETECTORS } from "@/sdk/src/redact/secrets";

/** The part of the redactor that is only patterns. A detector that confirms its matches in code stays on the server. */
export const SECRET_RULES: SecretRules = {
  names: [
    { class: null, pattern: HARMLESS.source },
    ...NAMES.filter(([name]) => isSecret(name)).map(([name, { source }]) => ({ class: name, pattern: source })),
  ],
  parts: PART.source,
  text: SECRET_DETECTORS.filter(({ confirm }) => !confirm).map(({ dataClass, pattern }) => ({
    class: dataClass,
    pattern: pattern.source,
    ignore_case: pattern.ignoreCase,
  })),
};
