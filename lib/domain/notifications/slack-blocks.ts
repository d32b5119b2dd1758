import type { KnownBlock, PlainTextElement } from "@slack/web-api";
import type { Message } from "./message";

// Others' words go only in `plain_text`, where Slack makes no mentions, links or markup.

export const SECTION_LENGTH = 3000;
const MOST_SECTIONS = 45;

export const plainText = (text: string): PlainTextElement => ({ type: "plain_text", text, emoji: false });

const escaped = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** Only for Deedbook's own words. */
const markup = (text: string) => ({ type: "mrkdwn", verbatim: true, text }) as const;

export const caption = (title: string): KnownBlock => ({ type: "context", elements: [markup(`*${title}*`)] });

export const smallPrint = (text: string): KnownBlock => ({ type: "context", elements: [plainText(text)] });

export const linkTo = (url: string, label: string): KnownBlock => ({
  type: "section",
  text: markup(`*<${escaped(url)}|${label}>*`),
});

/** As few sections as hold the lines. None is folded behind "see more". */
export function sections(lines: readonly string[]): KnownBlock[] {
  const texts: string[] = [];
  for (const line of lines) {
    const last = texts.at(-1);
    if (last && last.length + line.length < SECTION_LENGTH) texts[texts.length - 1] = `${last}\n${line}`;
    else texts.push(line);
  }
  return texts.map((text) => ({ type: "section", text: plainText(text), expand: true }));
}

/** `title` is what a notification shows. */
export const slackMessage = (title: string, blocks: KnownBlock[]) =>
  ({ text: escaped(title), mrkdwn: false, parse: "none", unfurl_links: false, unfurl_media: false, blocks }) as const;

export type SlackMessage = ReturnType<typeof slackMessage>;

export const slackBody = ({ title, lines, link, footer }: Message): SlackMessage =>
  slackMessage(title, [
    { type: "header", text: plainText(title) },
    ...sections(lines).slice(0, MOST_SECTIONS),
    ...(link ? [linkTo(link.url, link.label)] : []),
    smallPrint(footer),
  ]);
