import { z } from "zod";
import { readSettings } from "@/lib/server/platform/config";

const RANGES_RULE = "must be addresses or ranges with commas between them, such as 10.1.2.3,10.8.0.0/16";

const Range = z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], RANGES_RULE);

const Settings = z
  .object({
    DEEDBOOK_SMTP_URL: z
      .url({ protocol: /^smtps?$/, error: "must look like smtp://user:password@host:587 or smtps://host:465" })
      .optional(),
    DEEDBOOK_MAIL_FROM: z.string().includes("@", "must hold an e-mail address").optional(),
    DEEDBOOK_SLACK_API_URL: z
      .url({ protocol: /^https?$/, error: "must look like https://slack-gov.com/api/" })
      .default("https://slack.com/api/"),
    DEEDBOOK_ALLOW_PRIVATE: z
      .string()
      .transform((text) => text.split(",").map((range) => range.trim()))
      .pipe(
        z.array(z.string()).refine((ranges) => ranges.every((range) => Range.safeParse(range).success), RANGES_RULE),
      )
      .default([]),
  })
  .refine((env) => !env.DEEDBOOK_SMTP_URL || env.DEEDBOOK_MAIL_FROM, {
    path: ["DEEDBOOK_MAIL_FROM"],
    error: "must be set when DEEDBOOK_SMTP_URL is",
  })
  .transform((env) => ({
    mail: env.DEEDBOOK_SMTP_URL ? { url: env.DEEDBOOK_SMTP_URL, from: env.DEEDBOOK_MAIL_FROM ?? "" } : undefined,
    slackApiUrl: env.DEEDBOOK_SLACK_API_URL,
    allowedPrivate: env.DEEDBOOK_ALLOW_PRIVATE,
  }));

/** What the operator, not a workspace's admin, decides about what leaves. Throws a `SetupError` naming any fault. */
export const outboundSettings = (env = process.env): z.output<typeof Settings> => readSettings(Settings, env);
