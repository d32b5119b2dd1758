import { EyeOff } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import type { ToolRule } from "@/lib/domain/catalogue";
import { ruleSentence, type Vocabulary } from "@/lib/domain/rule-sentences";
import { clipped } from "@/lib/domain/words";

export function ShadowBadge(): ReactNode {
  return (
    <Badge icon={EyeOff} dashed>
      In shadow
    </Badge>
  );
}

export function RuleSentence(props: { rule: ToolRule; vocabulary: Vocabulary; longest?: number }): ReactNode {
  const { rule, vocabulary, longest = 600 } = props;
  const { words, source } = ruleSentence(rule, vocabulary);
  return (
    <span className="wrap-anywhere">
      {clipped(words, longest)} {source && <code className="font-mono text-xs">{clipped(source, longest)}</code>}{" "}
      {rule.shadow && <ShadowBadge />}
    </span>
  );
}
